/**
 * Run commands through a guard. Make a Client, and call its run.
 *
 * Each call is signed, the evidence that comes back is verified, and a lost reply is asked for again.
 * No command ever runs twice.
 */
export { Client, type ClientOptions, type Explanation } from "./client.js";
export type { CommandOptions, Output, RunningCommand, RunOptions } from "./command.js";
export {
  ExitError,
  GuardError,
  HeldError,
  IdentityError,
  LostError,
  RefusedError,
  TruncatedError,
  UnreachableError,
  UnverifiedError,
} from "./errors.js";
export { verifyReceipt, verifyRecord } from "./evidence.js";
export { type Credentials, readCredentials } from "./identity.js";
export type { ExecutionRecord, Receipt } from "./records.js";
export type { Result } from "./result.js";
export type { Rule } from "./v1/mediate_pb.js";
