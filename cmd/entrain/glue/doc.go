//go:build entrain_bind || entrain_build || entrain_describe || entrain_dev || entrain_load || entrain_replay

// Package glue lets the code that the entrain command generates in a game's module
// reach Entrain's internals. It exists only under that command's build tags, and
// is no part of the API.
package glue
