/** What docs/failures.md says, caused for real around a broker's process: by kills, the disk, the clock and clients. */
package io.waybill.e2e.faults;
