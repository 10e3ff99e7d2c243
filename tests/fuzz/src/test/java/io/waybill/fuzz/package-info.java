/**
 * One Jazzer target for each parser. Whatever its input, a parser gives a valid result or its own kind of refusal, in
 * bounded time and memory. Any other exception fails the target.
 */
package io.waybill.fuzz;
