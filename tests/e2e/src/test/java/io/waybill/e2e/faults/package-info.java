/** The failures of docs/operate/runbook.md, caused for real: by kills, the disk, the clock and clients. */
package io.waybill.e2e.faults;
