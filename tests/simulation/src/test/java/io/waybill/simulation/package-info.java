/** Runs the real engine and the real store on one thread, with every choice made by a seed. See the README. */
package io.waybill.simulation;
