package surface

import (
	"slices"
	"testing"
)

func TestEachKindOfBreakLosesALine(t *testing.T) {
	class := func(body string) string { return "namespace N { public class C { " + body + " } }" }
	for _, c := range []struct {
		file, before, after string
		breaks              bool
	}{
		{"a.d.ts", "export interface I { f(a: number): void; }", "export interface I { g(a: number): void; }", true},
		{"a.d.ts", "export interface I { a: number; }", "export interface I { a: bigint; }", true},
		{"a.d.ts", "export interface I { a: number; }", "interface I { a: number; }", true},
		{"a.d.ts", "export interface I { a?: number; }", "export interface I { a?: number; b: number; }", true},
		{"a.d.ts", `export type U = "a" | "b";`, `export type U = "a" | "c";`, true},
		{"a.d.ts", `export type { A, B } from "./b.js";`, `export type { A } from "./b.js";`, true},
		{"a.d.ts", "export declare const N = 1;", "export declare const N = 1n;", true},
		{"a.d.ts", `export type U = "a" | "b";`, "export type U =\n| \"a\" // the first\n| \"b\"\n| \"c\";", false},
		{"a.d.ts", "export interface I { a?: 1; f(a: 1): 1 }", "export interface I {\n/** } */\nf(\na:1,\n):1;\nb?: 1;\na?: 1;\n}", false},
		{"a.js", "export { a, b2 as b };", "export { a, b2 as c };", true},
		{"a.js", "export { a, b2 as b };", "export {\na,\nb3 as b,\nc\n};\n", false},
		{"package.json", `{"exports": {"./kit": "./kit.js"}}`, `{"exports": {"./page": "./kit.js"}}`, true},

		{"a.h", "static inline int f(int a) { return a; }", "static inline int f(long a) { return a; }", true},
		{"a.h", "typedef struct s { int a; int b; } s;", "typedef struct s { int b; int a; } s;", true},
		{"a.h", "typedef struct s { union { int a; } u; } s;", "typedef struct s { union { int b; } u; } s;", true},
		{"a.h", "enum { A = 1, B = 2 };", "enum { A = 1, B = 3 };", true},
		{"a.h", "#define A (1)\n", "#define A (2)\n", true},
		{"a.h", "#if X\nextern \"C\" {\n#endif\nint f(void);\n}", "#if X\nextern \"C\" {\n#endif\nint g(void);\n}", true},
		{"a.h", "static inline int f(int *a) { return 1; }", "/* f */\nstatic inline int\nf(int* a)\n{ return '}'; }", false},
		{"a.h", "typedef struct s { int a; } s; int g_rt_f(void);\n#define G_RT_N 1", "typedef struct s { g_rt_x x; int a; int b; } s;", false},

		{"a.cs", class("public void F(int a) { }"), class("public void F(int b) { }"), true},
		{"a.cs", class("public void F() { }"), class("internal void F() { }"), true},
		{"a.cs", class("public int P { get; set; }"), class("public int P { get; private set; }"), true},
		{"a.cs", class("public const int K = 1;"), class("public const int K = 2;"), true},
		{"a.cs", class("public int A;"), "namespace N { internal class C { public int A; } }", true},
		{"a.cs", "namespace N { public struct S : I<A, B>, J { } }", "namespace N { public struct S : I<A, B> { } }", true},
		{"a.cs", "namespace N { public enum E : byte { A = 1, } }", "namespace N { public enum E : int { A = 1, } }", true},
		{"a.cs", class("public int P => 1; public C F() => new C { }; int a;"), class("public C F() { } public int P { get { } }"), false},
		{"a.cs", "namespace N { interface I { } public class C : I { } }", "namespace N { public class C : J { } }", false},
	} {
		before, errBefore := list(c.file, c.before)
		after, errAfter := list(c.file, c.after)
		if errBefore != nil || errAfter != nil || len(before) == 0 {
			t.Fatalf("%q has the lines %q: %v, %v", c.before, before, errBefore, errAfter)
		}
		if lost := slices.DeleteFunc(before, func(line string) bool { return slices.Contains(after, line) }); (len(lost) > 0) != c.breaks {
			t.Errorf("from %q to %q, these are lost: %q", c.before, c.after, lost)
		}
	}
}

func TestBracketsMustPair(t *testing.T) {
	for source, want := range map[string]string{"int f(void;": "nothing closes a (", "int a[1);": "nothing opens a )"} {
		if _, err := list("a.h", source); err == nil || err.Error() != want {
			t.Errorf("%s gave the error %v, want %s", source, err, want)
		}
	}
}
