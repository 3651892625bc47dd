package surface

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func listTypeScript(source nodes) (lines []string) {
	for _, s := range source.statements(isObjectType) {
		head := s.before("{")
		choices := s.after("=").split("|")
		switch {
		case head.has("import"):
		case isObjectType(head):
			lines = append(lines, listObjectType(head, s.block())...)
		case len(head.without("export", "type")) == 0:
			for _, name := range s.block().split(",") {
				lines = append(lines, fmt.Sprint(head, " ", name))
			}
		case len(choices) > 1 && !slices.ContainsFunc(choices, func(choice nodes) bool { return len(choice) > 1 }):
			for _, choice := range choices {
				lines = append(lines, fmt.Sprint(s.before("="), ", choice ", choice))
			}
		default:
			lines = append(lines, s.String())
		}
	}
	return lines
}

func isObjectType(head nodes) bool { return head.has("interface", "class") }

// listObjectType takes a type with an optional member for one that games write. That can gain no other kind.
func listObjectType(head, body nodes) []string {
	name, lines := head.after("interface", "class")[0].text, []string{head.String()}
	var required nodes
	members := body.split(";")
	for _, member := range members {
		lines = append(lines, fmt.Sprint(name, ": ", member))
		if key := member.before(":").without("readonly"); !key.has("?") {
			required = append(required, key[0])
		}
	}
	if len(required) < len(members) {
		slices.SortFunc(required, func(a, b node) int { return strings.Compare(a.text, b.text) })
		lines = append(lines, fmt.Sprintf("%s: requires {%s}", name, required))
	}
	return lines
}

// exportList ends each module that the bundler writes.
var exportList = regexp.MustCompile(`export\s*\{([^}]*)\};?\s*$`)

func listExports(module string) (lines []string) {
	for _, list := range exportList.FindAllStringSubmatch(module, 1) {
		for _, name := range exportedName.FindAllStringSubmatch(list[1], -1) {
			lines = append(lines, "export "+name[1])
		}
	}
	return lines
}

var exportedName = regexp.MustCompile(`([^\s,]+)\s*(?:,|$)`)

func listManifest(text string) ([]string, error) {
	var manifest struct {
		Name, Type string
		Exports    map[string]string
	}
	err := json.Unmarshal([]byte(text), &manifest)
	lines := []string{"name " + manifest.Name, "type " + manifest.Type}
	for path, file := range manifest.Exports {
		lines = append(lines, "export "+path+" is "+file)
	}
	return lines, err
}
