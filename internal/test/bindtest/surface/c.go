package surface

import (
	"fmt"
	"slices"
	"strings"
)

func listC(source nodes) (lines []string) {
	for _, s := range source.statements(func(head nodes) bool { return head.endsWith("(") || head.endsWith(`"C"`) }) {
		head := s.before("{")
		switch {
		case s[0].text == "#":
			lines = append(lines, listMacro(s[0].inner)...)
		case isPrivate(head):
		case head.endsWith(`"C"`):
			lines = append(lines, listC(s.block())...)
		case head.has("enum"):
			for _, value := range slices.DeleteFunc(s.block().split(","), isPrivate) {
				lines = append(lines, fmt.Sprint("enum ", value))
			}
		case head.has("struct"):
			lines = append(lines, listStruct(s)...)
		default:
			lines = append(lines, head.without("static", "inline").String())
		}
	}
	return lines
}

func isPrivate(head nodes) bool {
	return slices.ContainsFunc(head, func(n node) bool { return strings.Contains(strings.ToLower(n.text), "_rt_") })
}

func listMacro(directive nodes) []string {
	if len(directive) < 2 || directive[0].text != "define" || isPrivate(directive[1:2]) {
		return nil
	}
	name, value := directive[1].text, directive[2:]
	if strings.HasSuffix(name, "_GAME_BUILD") { // whose number is not promised
		value = value.without("(")
	}
	return []string{fmt.Sprint("#define ", name, " ", value)}
}

// listStruct numbers the members, since an initializer may give them by their places.
func listStruct(s nodes) []string {
	name, lines := s.after("{"), []string{s.without("{").String()}
	for i, member := range slices.DeleteFunc(s.block().split(";"), isPrivate) {
		lines = append(lines, fmt.Sprintf("struct %s, member %d: %s", name, i, member.without("{")))
		for _, choice := range member.block().split(";") {
			lines = append(lines, fmt.Sprintf("struct %s, in %s: %s", name, member.after("{"), choice))
		}
	}
	return lines
}
