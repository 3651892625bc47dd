// A time limit on work that can be aborted.

/**
 * Runs work with a signal that aborts after limitMs, or when outer does, with outer's reason. No timer or listener is left
 * once work has settled.
 */
export async function withTimeout<T>(
	limitMs: number,
	outer: AbortSignal | undefined,
	work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
	outer?.throwIfAborted();
	const inner = new AbortController();
	const forward = () => inner.abort(outer?.reason);
	outer?.addEventListener("abort", forward);
	const timer = setTimeout(() => inner.abort(new Error(`no answer in ${limitMs / 1000} seconds`)), limitMs);
	try {
		return await work(inner.signal);
	} finally {
		clearTimeout(timer);
		outer?.removeEventListener("abort", forward);
	}
}
