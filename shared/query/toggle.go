package query

import (
	"slices"
	"strings"
)

// Toggle edits the text of a query so that it requires term, or with exclude its
// opposite. If it does so already, that is taken out again; if it requires the
// contrary, that gives way. The result is in the plain language, and keeps the
// text as it was typed wherever that means the same. Any error is a *SyntaxError.
func Toggle(text string, o Options, term string, exclude bool) (string, error) {
	root, err := parse(text, o)
	if err != nil {
		return "", err
	}
	wanted, err := parse(term, Options{})
	if err != nil || wanted == nil {
		return text, err
	}
	if exclude {
		wanted = wanted.negated()
	}
	if rest, found := root.without(wanted); found {
		return spell(rest, cut(text, wanted)), nil
	}
	if rest, found := root.without(wanted.negated()); found {
		root, text = rest, spell(rest, cut(text, wanted.negated()))
	}
	if text = strings.TrimSpace(text); root != nil && root.kind == orNode {
		text = "(" + text + ")"
	}
	return spell(join(andNode, root, wanted), text+" "+wanted.operand()), nil
}

// Requires reports whether every match must pass term, because the query says so at its top level.
func (q *Query) Requires(term string) bool {
	wanted, err := parse(term, Options{})
	if err != nil || wanted == nil || q.Empty() {
		return false
	}
	_, found := q.root.without(wanted)
	return found
}

func (n *node) negated() *node {
	if n.kind == notNode {
		return n.kids[0]
	}
	return &node{kind: notNode, kids: []*node{n}}
}

// operand spells the node for a place in an AND.
func (n *node) operand() string {
	if n.kind == orNode {
		return "(" + n.String() + ")"
	}
	return n.String()
}

// conjuncts are the nodes that must all match.
func (n *node) conjuncts() []*node {
	switch {
	case n == nil:
		return nil
	case n.kind == andNode:
		return n.kids
	}
	return []*node{n}
}

// without takes out all that other requires, if n requires it too.
func (n *node) without(other *node) (rest *node, found bool) {
	kids := slices.Clone(n.conjuncts())
	for _, unwanted := range other.conjuncts() {
		before, text := len(kids), unwanted.String()
		if kids = slices.DeleteFunc(kids, func(kid *node) bool { return kid.String() == text }); len(kids) == before {
			return n, false
		}
	}
	return join(andNode, kids...), true
}

// cut guesses at text without n. spell checks the guess.
func cut(text string, n *node) string {
	operand := n.operand()
	at := strings.LastIndex(text, operand)
	if at < 0 {
		return text
	}
	return strings.TrimRight(text[:at], " ") + text[at+len(operand):]
}

// spell gives the guess, if it means n and without brackets round it all, and otherwise prints n.
func spell(n *node, guess string) string {
	if n == nil {
		return ""
	}
	guess = strings.TrimSpace(guess)
	for _, text := range []string{strings.TrimSuffix(strings.TrimPrefix(guess, "("), ")"), guess} {
		if read, err := parse(text, Options{}); err == nil && read != nil && read.String() == n.String() {
			return text
		}
	}
	return n.String()
}
