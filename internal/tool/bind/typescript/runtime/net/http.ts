// One HTTP exchange with a game server, bounded in time and size. It follows Go's internal/net/web.

import { checkCleartext } from "./cleartext.ts";
import { messageOf, NO_SERVER, Refusal } from "./failure.ts";
import { withTimeout } from "./timeout.ts";

const TIMEOUT_MS = 10_000;
// Tells a refusal from the error page of a proxy.
const REFUSAL_PREFIX = "refused: ";

/** What every request needs besides its address. */
export interface RequestOptions {
	/** Allows plain HTTP to addresses on the internet. */
	readonly insecure?: boolean | undefined;
	/** Ends the request, which then rejects with the signal's reason. */
	readonly signal?: AbortSignal | undefined;
}

/**
 * Returns the text that answers a POST of body, or a GET if body is undefined. It follows no redirect, which could lead a secret to
 * another server. It rejects with a Refusal if asking again is pointless, as it is after an answer of more than maxBytes.
 */
export async function request(url: URL, body: string | undefined, maxBytes: number, options: RequestOptions): Promise<string> {
	checkCleartext(url, options.insecure ?? false);
	const { status, text, whole } = await withTimeout(TIMEOUT_MS, options.signal, async (signal) => {
		try {
			const response = await fetch(url, { method: body === undefined ? "GET" : "POST", body: body ?? null, redirect: "error", signal });
			return { status: response.status, ...(await readText(response, maxBytes)) };
		} catch (thrown) {
			options.signal?.throwIfAborted();
			// Node says only "fetch failed", and gives the reason as the cause.
			const reason = (thrown instanceof Error && thrown.cause && messageOf(thrown.cause)) || messageOf(thrown);
			throw new Error(`cannot reach ${url.host}: ${reason}`, { cause: thrown });
		}
	});
	if (status !== 200) throw statusError(url, status, text);
	if (!whole) throw foreignAnswer(url);
	return text;
}

/** Returns the error for a success whose body no game server would send. */
export function foreignAnswer(url: URL): Refusal {
	return new Refusal(`${NO_SERVER}${url.host}${url.pathname} answered with something else`);
}

async function readText(response: Response, maxBytes: number): Promise<{ text: string; whole: boolean }> {
	const reader = response.body?.getReader();
	const decoder = new TextDecoder();
	let text = "";
	let room = maxBytes;
	while (reader) {
		const { value } = await reader.read();
		if (!value) break;
		text += decoder.decode(value.subarray(0, room), { stream: true });
		room -= value.length;
		if (room < 0) {
			await reader.cancel();
			break;
		}
	}
	return { text: text + decoder.decode(), whole: room >= 0 };
}

function statusError(url: URL, status: number, text: string): Error {
	if (status < 500 && text.startsWith(REFUSAL_PREFIX)) return new Refusal(text.slice(REFUSAL_PREFIX.length));
	const what = `${url.host}${url.pathname} answered HTTP ${status}`;
	const mayPass = status >= 500 || status === 408 || status === 429;
	return mayPass ? new Error(what) : new Refusal(NO_SERVER + what);
}
