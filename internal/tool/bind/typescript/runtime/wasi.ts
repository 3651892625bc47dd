// As much of WASI preview 1 as Go's runtime needs: clocks, random bytes and a console. There are no files, arguments or variables.

const SUCCESS = 0;
const BAD_FILE = 8;
const NOT_SUPPORTED = 52;

const MAX_RANDOM = 65536; // bytes in one call of getRandomValues
const MAX_LAST_WORDS = 2000;

/** The system under one instance of a module. */
export class System {
	/** The instance's memory. Set it before any call. */
	memory: WebAssembly.Memory | undefined;
	/** The start of what was written to standard error since this was last emptied. A fatal error is told there. */
	lastWords = "";

	readonly #decoder = new TextDecoder();
	#line = "";

	/** Returns what a module imports. */
	imports(module: WebAssembly.Module): WebAssembly.Imports {
		const none = (count: number, size: number) => {
			this.#view().setUint32(count >>> 0, 0, true);
			this.#view().setUint32(size >>> 0, 0, true);
			return SUCCESS;
		};
		const calls: WebAssembly.ModuleImports = {
			args_sizes_get: none,
			environ_sizes_get: none,
			fd_prestat_get: () => BAD_FILE,
			sched_yield: () => SUCCESS,
			// Nothing can wait here. Go asks again until its timer is due.
			poll_oneoff: (_in: number, _out: number, _count: number, ready: number) => none(ready, ready),
			clock_time_get: (_clock: number, _precision: bigint, time: number) => {
				this.#view().setBigUint64(time >>> 0, BigInt(Math.round((performance.timeOrigin + performance.now()) * 1e6)), true);
				return SUCCESS;
			},
			random_get: (at: number, size: number) => {
				const bytes = this.#bytes(at, size);
				for (let i = 0; i < size; i += MAX_RANDOM) crypto.getRandomValues(bytes.subarray(i, i + MAX_RANDOM));
				return SUCCESS;
			},
			fd_write: (file: number, parts: number, count: number, written: number) => this.#write(file, parts >>> 0, count, written >>> 0),
			proc_exit: (status: number) => {
				throw new Error(`it exited with status ${status}`);
			},
		};
		for (const { name } of WebAssembly.Module.imports(module)) calls[name] ??= () => NOT_SUPPORTED;
		return { wasi_snapshot_preview1: calls };
	}

	#view(): DataView<ArrayBuffer> {
		return new DataView((this.memory as WebAssembly.Memory).buffer);
	}

	#bytes(at: number, size: number): Uint8Array<ArrayBuffer> {
		return new Uint8Array(this.#view().buffer, at >>> 0, size);
	}

	#write(file: number, parts: number, count: number, written: number): number {
		const view = this.#view();
		let total = 0;
		for (let at = parts; at < parts + 8 * count; at += 8) {
			const bytes = this.#bytes(view.getUint32(at, true), view.getUint32(at + 4, true));
			const text = this.#decoder.decode(bytes, { stream: true });
			if (file === 2) this.lastWords = (this.lastWords + text).slice(0, MAX_LAST_WORDS);
			const lines = (this.#line + text).split("\n");
			this.#line = lines.pop() ?? "";
			for (const line of lines) console.log(line);
			total += bytes.length;
		}
		view.setUint32(written, total, true);
		return SUCCESS;
	}
}
