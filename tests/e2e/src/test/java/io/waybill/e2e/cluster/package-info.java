/** Clusters of real processes, with stock clients, under the faults that replication is there for. */
package io.waybill.e2e.cluster;
