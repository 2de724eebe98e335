import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";

import { IdentityError, messageOf } from "./errors.js";

/** One public key or several, each the path of a .pub file or the key's text. */
export type Keys = string | readonly string[];

const FIELD = 2n ** 255n - 19n;
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex"); // RFC 8410

export function privateKey(text: string): KeyObject {
  return createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, keyBytes(text, "Private")]),
    format: "der",
    type: "pkcs8",
  });
}

export function publicKey(text: string): KeyObject {
  const raw = keyBytes(text, "Public");
  const y = BigInt(`0x${Buffer.from(raw).reverse().toString("hex")}`) % 2n ** 255n;
  // The factors vanish for the points of order 4, of orders 1 and 2, and of order 8.
  if (y >= FIELD || (y * (y ** 2n - 1n) * (121665n * y ** 4n - 243332n * y ** 2n + 121666n)) % FIELD === 0n) {
    throw new IdentityError(
      "anyone could sign for this public key; give the .pub file that `genesisguard keygen` wrote",
    );
  }
  return createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x: raw.toString("base64url") }, format: "jwk" });
}

export function publicKeys(keys: Keys): KeyObject[] {
  const isText = (key: string): boolean => key.includes("\n") || (key.trimEnd().endsWith("=") && !existsSync(key));
  return [keys].flat().map((key) => publicKey(isText(key) ? key : readText(key)));
}

export function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (cause) {
    throw new IdentityError(`${path} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** Never quotes the text in an error: it may be a secret. */
function keyBytes(text: string, kind: "Private" | "Public"): Buffer {
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  const other = kind === "Private" ? "Public" : "Private";
  if (lines.includes(`# Ed25519 ${other} Key`)) {
    throw new IdentityError(`this is a ${other.toLowerCase()} key; give the ${kind.toLowerCase()} one`);
  }
  const body = lines.filter((line) => !line.startsWith("#")).join("");
  if (!/^[A-Za-z0-9+/]{43}=$/.test(body)) {
    throw new IdentityError("a key is 32 bytes in base64, not PEM or OpenSSH; make one with `genesisguard keygen`");
  }
  return Buffer.from(body, "base64");
}
