package directory

import (
	"cmp"
	"slices"
)

// Heirs returns the nodes that a room with so much load may move to from self, best first. With
// stored set, they need self's store. The build that was started last comes first, since a
// deploy is heading there, and a room should change its rules only once.
func (p *Placer) Heirs(self Node, stored bool, load int) []Node {
	nodes := slices.DeleteFunc(p.dir.Nodes(), func(n Node) bool {
		return n.ID == self.ID || n.Draining || stored && (n.Store != self.Store || n.Store == "")
	})
	if len(nodes) == 0 {
		return nil
	}
	newest := slices.MaxFunc(nodes, func(a, b Node) int { return a.Started.Compare(b.Started) })
	best := p.leastLoaded(prefer(prefer(nodes, isReady), ofBuild(newest.Build)), load)
	rank := func(n Node) int {
		switch {
		case n.ID == best.ID:
			return 0
		case n.Build != best.Build: // another build may take what the best one cannot
			return 1
		}
		return 2
	}
	slices.SortFunc(nodes, func(a, b Node) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Load, b.Load)) })
	return nodes
}

func isReady(n Node) bool { return n.Ready }

func ofBuild(build string) func(Node) bool { return func(n Node) bool { return n.Build == build } }

// prefer returns the nodes that are good, or all if none is.
func prefer(nodes []Node, good func(Node) bool) []Node {
	if !slices.ContainsFunc(nodes, good) {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return !good(n) })
}
