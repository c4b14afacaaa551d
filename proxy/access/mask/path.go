package mask

import (
	"errors"
	"regexp"
	"strings"
)

// fieldPath leads to the fields to hide. It has no steps for arrays, since it
// goes into every element of each one on its way.
type fieldPath []step

type step struct {
	name string // folded
	any  bool   // name
	deep bool   // at any depth from here
}

// nextStep wants quotes round an unusual name, or a glob or a JSON pointer would pass for one.
var nextStep = regexp.MustCompile(`^(\.\.?)(?:"([^"]+)"|(\*|[\pL\pM\pN_@$#-]+))`)

func parsePath(text string) (p fieldPath, _ error) {
	text = strings.NewReplacer(".[]", "", "[]", "", "[*]", "").Replace(strings.TrimSpace(text))
	if strings.HasPrefix(text, "$.") {
		text = text[1:]
	} else if !strings.HasPrefix(text, ".") {
		text = "." + text
	}
	for text != "" {
		parts := nextStep.FindStringSubmatch(text)
		if parts == nil {
			return nil, errors.New(`write a path as .customer.email, .items[].card, .*.pin, ."odd name" or, for any depth, ..password`)
		}
		p = append(p, step{name: fold(parts[2] + parts[3]), any: parts[3] == "*", deep: parts[1] == ".."})
		text = text[len(parts[0]):]
	}
	return p, nil
}

var separators = strings.NewReplacer("_", "", "-", "")

// fold makes cardNumber and card_number one name, as producers and decoders differ.
func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// descend gives what is left of the paths inside the member with this name, and
// whether one of them ends there.
func descend(paths []fieldPath, name string) (inside []fieldPath, hide bool) {
	if len(paths) == 0 {
		return nil, false
	}
	name = fold(name)
	add := func(p fieldPath) {
		for _, known := range inside {
			if &known[0] == &p[0] {
				return
			}
		}
		inside = append(inside, p)
	}
	for _, p := range paths {
		if p[0].deep {
			add(p)
		}
		if p[0].any || p[0].name == name {
			if len(p) == 1 {
				return nil, true
			}
			add(p[1:])
		}
	}
	return inside, false
}
