import type * as api from "./api.js";

/** Every error that reaches a game. */
export class EntrainError extends Error implements api.EntrainError {
	override readonly name = "EntrainError";
	readonly code: api.Code;
	readonly reason: string;

	constructor(code: api.Code, message: string, details: { reason?: string; cause?: unknown } = {}) {
		super(message, details);
		this.code = code;
		this.reason = details.reason ?? message;
		globalThis.entrainDev?.failed?.(this);
	}
}

/** Returns the text of something that was thrown. */
export function messageOf(thrown: unknown): string {
	return thrown instanceof Error ? thrown.message : String(thrown);
}
