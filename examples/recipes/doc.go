// Package recipes is the code of docs/recipes.md. Each file is one recipe: a small
// game, or the part of a client that goes with one. The games run in every mode.
package recipes
