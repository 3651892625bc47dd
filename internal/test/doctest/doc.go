// Package doctest has only tests. They keep the manual in step with the code, keep
// the packages in their layers, and hold the lint rules that golangci-lint lacks.
//
// In any Markdown file of the project, a relative link must lead to a file and a
// heading that exist. A block of Go is checked according to the line before it:
//
//	<!-- from FILE -->    its lines are in FILE, in one run, whatever their
//	                      indentation; a line "// ..." stands for any number of others
//	<!-- beside FILE -->  it is a whole file, and type-checks in one package with FILE
//	<!-- given DECLS -->  it type-checks with those declarations, and with imports supplied
//	anything else         it type-checks alone, with imports supplied if it has no package clause
//
// A block in another language is checked only if it is from a file.
// FILE is a path from the module's root, and may be a template of `entrain new`.
package doctest
