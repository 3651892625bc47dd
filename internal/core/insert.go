package core

// Insert is slices.Insert for values that do not lie in s. It is for code that browsers
// download, where each type that the library inserts adds about 1 KB.
func Insert[E any](s []E, i int, values ...E) []E {
	s = append(s, values...)
	copy(s[i+len(values):], s[i:])
	copy(s[i:], values)
	return s
}
