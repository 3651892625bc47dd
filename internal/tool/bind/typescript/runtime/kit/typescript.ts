// The kit for a page in TypeScript.

import type { ConnectOptions } from "../api.js";
import type { Client, Shape } from "../client.ts";
import { EntrainError } from "../error.ts";
import { load } from "../library.ts";
import { connectTo } from "../open.ts";
import type * as api from "../page.js";
import { BasePage } from "./page.ts";

/** A page that makes and updates a game's clients. */
export class Page extends BasePage implements api.Page<Client> {
	readonly #shape: Shape;
	readonly #wasm: URL;
	readonly #clients: Client[] = [];
	#running = false;
	#joining: Promise<unknown> = Promise.resolve();

	constructor(shape: Shape, wasm: URL, options: api.PageOptions = {}) {
		super(options);
		[this.#shape, this.#wasm] = [shape, wasm];
	}

	join(options: ConnectOptions = {}): Promise<Client> {
		const joined = this.#joining.then(() => this.#join(options));
		this.#joining = joined.catch((thrown) => this.visit.crash(failureText(thrown)));
		return joined;
	}

	run(input: () => void, draw: () => void): void {
		this.#running = true;
		const frame = () => {
			try {
				this.beginFrame();
				this.#outlive(input);
				this.#update();
				this.#outlive(draw);
				this.endFrame();
			} catch (thrown) {
				this.visit.crash();
				throw thrown;
			}
			requestAnimationFrame(frame);
		};
		requestAnimationFrame(frame);
	}

	async #join(options: ConnectOptions): Promise<Client> {
		const { visit } = this;
		while (visit.findingRoom) {
			await new Promise(requestAnimationFrame);
			if (!this.#running) this.#update();
		}
		load(options.wasm ?? this.#wasm).catch(() => {}); // while the player thinks of a name; connectTo tries again
		const data = options.data ?? (await visit.nextName(Boolean(options.ticket || options.spectator)));
		const onProgress = (share: number) => {
			if (this.#clients.length === 0) visit.showDownload(share);
			options.onProgress?.(share);
		};
		const client = await connectTo(this.#shape, this.#wasm, visit.server, { ...options, data, onProgress });
		this.#clients.push(client);
		visit.add(client);
		return client;
	}

	#update(): void {
		for (const client of this.#clients) this.#outlive(() => client.update());
		this.visit.refresh();
	}

	// A client that has ended throws its ending from update and send. The notice tells of that.
	#outlive(work: () => void): void {
		try {
			work();
		} catch (thrown) {
			if (!this.#clients.some(({ ending }) => ending && ending === thrown)) throw thrown;
		}
	}
}

function failureText(thrown: unknown): string | undefined {
	return thrown instanceof EntrainError ? thrown.reason : undefined;
}
