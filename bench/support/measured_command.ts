// Runs one `kiln` command, and then prints the process's peak resident size in KiB.

import process from "node:process";
import { main } from "../../tasks/cli.ts";

await main(Deno.args);
console.log(process.resourceUsage().maxRSS);
