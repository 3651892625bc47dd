// Loads the library that stands in for the bindings' own WebAssembly. It calls entrainDev.serve when it is ready.
entrainDev.library = (async () => {
	if (!document.currentScript.dataset.version) return new Promise(() => {}); // nothing is built yet, and the page will reload
	const go = new Go();
	const { instance } = await WebAssembly.instantiateStreaming(fetch("/_entrain/library.wasm"), go.importObject);
	return new Promise((resolve, reject) => {
		const stopped = new Error("it has stopped, and the console says why");
		// A call in which the program exits returns nothing.
		const checked = call => (...args) => {
			const result = call(...args);
			if (go.exited) throw stopped;
			return result;
		};
		entrainDev.serve = (buffer, call) => resolve({ memory: instance.exports.mem, entrain_buffer: checked(buffer), entrain_call: checked(call) });
		go.run(instance).then(() => reject(stopped), reject);
	});
})();
