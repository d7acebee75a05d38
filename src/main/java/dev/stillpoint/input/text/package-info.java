/** Lines and numbers from the bytes of text files. */
package dev.stillpoint.input.text;
