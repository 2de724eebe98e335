import { messageOf, UnverifiedError } from "./errors.js";

export type Members = Record<string, unknown>;

/** Reads an object, and refuses what two parsers could read differently. */
export function parse(data: string | Uint8Array): Members {
  let value: unknown, written: string, read: string;
  try {
    const text =
      typeof data === "string" ? data : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(data);
    value = JSON.parse(text);
    written = withoutStrings(text);
    read = withoutStrings(canonical(value));
  } catch (error) {
    throw new UnverifiedError("invalid_json", messageOf(error));
  }
  if (written.split(":").length !== read.split(":").length) {
    throw new UnverifiedError("duplicate_key", "an object has a key twice, which two parsers could read differently");
  }
  if (/\d[.eE]|-0/.test(written)) throw new UnverifiedError("invalid_field", "a record's numbers are plain integers");
  if (!isObject(value)) throw new UnverifiedError("invalid_field", "a record is a JSON object");
  return value;
}

function withoutStrings(json: string): string {
  return json.replace(/\\./g, "").replace(/"[^"]*"/g, "");
}

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Canonical JSON. A record's keys are ASCII, so sorting by code unit is sorting by code point. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (isObject(value)) {
    const members = Object.keys(value).sort();
    return `{${members.map((name) => `${canonical(name)}:${canonical(value[name])}`).join(",")}}`;
  }
  return JSON.stringify(value).replace(
    /[\u007f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
