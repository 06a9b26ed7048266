/**
 * An address on the machine's own loopback, within text. Without a scheme it needs a port, and must not be the end of
 * another kind of address. It ends before a sentence's punctuation, and before a bracket that it did not open.
 */
export const LOCAL_ADDRESS =
  /(?<![\w.@/-])(?:https?:\/\/|(?=\S+?:\d))(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(?::\d{1,5}(?!\w)|(?<=\/\/[^/]+)(?![\w@-]|[.:]\w))/gi;
