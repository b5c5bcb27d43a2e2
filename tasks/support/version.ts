/** That of deno.json, which `deno pack` leaves out of the package. A test keeps the two equal. */
export const VERSION = "0.1.0";
