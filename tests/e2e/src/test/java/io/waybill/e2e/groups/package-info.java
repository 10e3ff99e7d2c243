/** Message groups: which consumer has each, and their order. */
package io.waybill.e2e.groups;
