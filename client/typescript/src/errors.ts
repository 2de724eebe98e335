import type { Result } from "./result.js";

/** The base of this package's errors. */
export class GuardError extends Error {
  override readonly name: string = this.constructor.name;
}

/** A call that the guard turned down, or a command that it cut off. Only the latter has a result. */
export class RefusedError extends GuardError {
  constructor(
    /** Stable, such as "token_expired". */
    readonly reason: string,
    /** What was wrong and what to do next. */
    readonly detail: string,
    readonly result?: Result,
  ) {
    super(`refused (${reason}): ${detail}`);
  }
}

/** A command that waits for a person. Once its hold is approved, run the same command again. */
export class HeldError extends GuardError {
  constructor(
    readonly holdId: string,
    readonly detail: string,
  ) {
    super(`held: ${detail}`);
  }
}

/** A command that was run with `check`, and did not exit with 0. */
export class ExitError extends GuardError {
  constructor(readonly result: Result) {
    super(`${JSON.stringify(result.record.argv)} exited with ${String(result.exitCode)}`);
  }
}

/** A command that has run, of whose output the guard has stored only the beginning. */
export class TruncatedError extends GuardError {
  constructor(readonly result: Result) {
    super(`the command has run, with exit code ${String(result.exitCode)}, but not all of its output was kept`);
  }
}

/** No guard took the call. Nothing has run. */
export class UnreachableError extends GuardError {}

/** The guard went away before it had answered. The command may have run: Client.result finds out. */
export class LostError extends GuardError {
  constructor(
    readonly requestId: string,
    options?: ErrorOptions,
  ) {
    super(`the guard went away during request ${requestId}, which may have run; ask for its result`, options);
  }
}

/** Evidence that does not verify, or a reply that its evidence does not bear out. The command may have run. */
export class UnverifiedError extends GuardError {
  constructor(
    readonly reason: string,
    readonly detail: string,
  ) {
    super(`${reason}: ${detail}`);
  }
}

/** A key, token or decision that cannot be read. */
export class IdentityError extends GuardError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
