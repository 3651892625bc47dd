// Runs Vite's development server behind that of entrain dev. The argument is the folder of the bindings.

// Standard input ends when entrain dev does, even if that is killed.
process.stdin.on("end", () => process.exit()).resume();

async function serve(folder) {
	const { createServer, normalizePath } = await import("vite");
	const bindings = `${normalizePath(require("node:fs").realpathSync(folder))}/`;
	const isBinding = file => normalizePath(file).startsWith(bindings);

	// New bindings fit only the new server, so entrain dev reloads the page, and Vite reads them again for each load.
	const rereadBindings = {
		name: "entrain",
		transformIndexHtml(_html, { server }) {
			const { moduleGraph } = server.environments.client;
			for (const file of moduleGraph.fileToModulesMap.keys()) {
				if (isBinding(file)) moduleGraph.onFileChange(file);
			}
		},
	};
	const server = await createServer({
		base: "/",
		appType: "mpa", // what is not a file gets 404, and goes on to the game's server
		clearScreen: false,
		plugins: [rereadBindings],
		server: { host: "127.0.0.1", port: 0, open: false, watch: { ignored: [isBinding] } },
	});
	await server.listen();
	console.log(`Listening on http://127.0.0.1:${server.httpServer.address().port}/`);
}

serve(process.argv[1]).catch(error => {
	console.error(error.message);
	process.exit(1);
});
