/** One text as editors and operating systems save it, by what was done to it. */
export function savedVariants(text: string): Record<string, Uint8Array> {
  const utf8 = (changed: string) => new TextEncoder().encode(changed);
  const utf16 = (changed: string) =>
    new Uint8Array(Uint16Array.from(changed.split(""), (c) => c.charCodeAt(0)).buffer);
  return {
    "CRLF": utf8(text.replaceAll("\n", "\r\n")),
    "CR": utf8(text.replaceAll("\n", "\r")),
    "byte-order mark": utf8(`\ufeff${text}`),
    "UTF-16 LE": utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    "UTF-16 BE": utf16(`\ufeff${text}`).map((_, i, bytes) => bytes[i ^ 1]),
    "UTF-16 with no mark": utf16(text),
    "Windows-1252": Uint8Array.from(text.split(""), (c) => c.charCodeAt(0)),
    "tabs": utf8(text.replaceAll(" ", "\t")),
    "spaces around lines": utf8(text.replaceAll("\n", "  \n  ")),
    "blank lines": utf8(text.replace(/(?<!\\)\n/g, "\n\n")),
    "no final newline": utf8(text.trimEnd()),
  };
}
