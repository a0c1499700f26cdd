/** A link or a lesson builds its tab anew. What the old one left listening outside itself ends with this signal. */

export const lifetime = { signal: new AbortController().signal };
