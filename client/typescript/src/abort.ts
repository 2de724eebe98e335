const LONGEST_TIMER_MS = 2 ** 31 - 1; // Node fires a longer one at once

/** Works under a signal that aborts with any parent, or after a time. AbortSignal.any can lose or leak signals. */
export async function within<T>(
  parents: (AbortSignal | undefined)[],
  timeoutMs: number | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const follow = (): void => {
    const parent = parents.find((signal) => signal?.aborted);
    if (parent) controller.abort(parent.reason);
  };
  const expire = (): void => {
    controller.abort(new DOMException(`the call took more than ${String(timeoutMs)} ms`, "TimeoutError"));
  };
  const timer =
    timeoutMs !== undefined && timeoutMs <= LONGEST_TIMER_MS ? setTimeout(expire, Math.max(timeoutMs, 0)) : undefined;
  for (const parent of parents) parent?.addEventListener("abort", follow);
  follow();
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    for (const parent of parents) parent?.removeEventListener("abort", follow);
  }
}

/** Stops waiting for work that cannot itself be aborted. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason as Error);
    };
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => {
      signal.removeEventListener("abort", abort);
    });
  });
}
