// Builds the page for entrain build. The argument is the folder to write to.

// Relative addresses survive a proxy that adds a prefix.
const relativeByDefault = { name: "entrain", config: ({ base }) => ({ base: base ?? "./" }) };

import("vite")
	.then(vite => vite.build({
		logLevel: "warn",
		plugins: [relativeByDefault],
		build: { outDir: process.argv[1], emptyOutDir: false, reportCompressedSize: false },
	}))
	.catch(error => {
		console.error(error.message);
		process.exit(1);
	});
