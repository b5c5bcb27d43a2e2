// The command line as `deno task` runs it. A task starts in the repository's root, but paths should
// mean what they meant in the folder where the user typed them.

import { main } from "./cli.ts";

Deno.chdir(Deno.env.get("INIT_CWD") ?? ".");
await main(Deno.args);
