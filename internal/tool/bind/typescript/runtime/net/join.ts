// The exchange that turns a page's URL into a room and the ways to reach it. It follows Go's internal/net/join.
//
//	POST entrain/join?<the page's query>    hello, and route when resuming
//	200                                     route, url, udp, key, webrtc, and any number of peer

import { MAX_HELLO, MAX_ROUTE } from "./conn.ts";
import { Refusal } from "./failure.ts";
import { postForm } from "./form.ts";
import type { RequestOptions } from "./http.ts";
import { asFolder, endpoint, resolve } from "./url.ts";

const MAX_PEERS = 4;

/** Asks for a room. */
export interface JoinRequest {
	/** The query that chooses the room. */
	readonly query: URLSearchParams;
	/** What the client gave to dial. */
	readonly hello: Uint8Array;
	/** The room that the client is returning to, or "". */
	readonly route: string;
}

/** Tells a client where its room is. */
export interface JoinAnswer {
	/** The room's name. */
	readonly route: string;
	/** The page of the node that holds the room. */
	readonly page: URL;
	/** Whether that node offers WebRTC. */
	readonly webrtc: boolean;
	/** The pages of other nodes, to ask should that one go. */
	readonly peers: readonly URL[];
}

/** Asks the node whose page is at page. It rejects with a Refusal if asking again is pointless. */
export async function join(page: URL, { query, hello, route }: JoinRequest, options: RequestOptions): Promise<JoinAnswer> {
	if (hello.length > MAX_HELLO) throw new Refusal(`the hello is longer than ${MAX_HELLO} bytes`);
	if (!fitsRoute(query.get("route") ?? "")) throw new Refusal(`the route is longer than ${MAX_ROUTE} bytes`);
	return parseAnswer(await postForm(endpoint(page, "join", query), hello, route ? { route } : {}, options), page);
}

function parseAnswer(form: URLSearchParams, asked: URL): JoinAnswer {
	const route = form.get("route");
	const key = form.get("key") ?? "";
	const udpIsSound = form.get("udp") ? /^([0-9a-f]{2})+$/i.test(key) : key === "";
	if (route === null || !fitsRoute(route) || !udpIsSound) throw new Refusal("the server's answer is malformed");
	const node = form.get("url");
	const peers = form.getAll("peer").slice(0, MAX_PEERS).flatMap(peerAt);
	return { route, page: node ? asFolder(resolve(node)) : asked, webrtc: form.has("webrtc"), peers };
}

// One node's bad address is no reason to turn down a room on another.
function peerAt(url: string): URL[] {
	try {
		return [asFolder(resolve(url))];
	} catch {
		return [];
	}
}

function fitsRoute(route: string): boolean {
	return new TextEncoder().encode(route).length <= MAX_ROUTE;
}
