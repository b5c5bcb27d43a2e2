// Builds the SIMD kernel. With --check, it only tells whether the committed binary is up to date.

import asc from "assemblyscript/asc";
import { fileURLToPath } from "node:url";

const folder = new URL("../src/bvh/simd/", import.meta.url);
const binaryUrl = new URL("kernel.wasm", folder);

async function compile(): Promise<Uint8Array> {
  let binary = new Uint8Array();
  const flags = [
    ["kernel/main.as.ts", "--outFile", "kernel.wasm", "--baseDir", fileURLToPath(folder)],
    ["-O3", "--runtime", "stub", "--enable", "simd,threads"],
    ["--importMemory", "--sharedMemory", "--initialMemory", "1", "--maximumMemory", "65536"],
    // About passing vectors to JavaScript, which no export of the kernel does.
    ["--disableWarning", "112"],
  ];
  const { error } = await asc.main(flags.flat(), {
    stderr: { write: (text) => void Deno.stderr.writeSync(new TextEncoder().encode(`${text}`)) },
    // The compiler adds ".ts" to every import, and Deno wants it written already.
    readFile: (name) =>
      Deno.readTextFile(new URL(name.replace(/\.ts\.ts$/, ".ts"), folder)).catch(() => null),
    writeFile: (_name, contents) => void (binary = new Uint8Array(contents as Uint8Array)),
  });
  if (error) throw error;
  return binary;
}

const binary = await compile();
if (Deno.args.includes("--check")) {
  const committed = await Deno.readFile(binaryUrl);
  if (committed.toBase64() !== binary.toBase64()) {
    console.error("kernel.wasm is not what its source builds: run `deno task kernel`");
    Deno.exit(1);
  }
  console.log("kernel.wasm is what its source builds");
} else {
  await Deno.writeFile(binaryUrl, binary);
  console.log(`Wrote kernel.wasm, ${binary.length} bytes`);
}
