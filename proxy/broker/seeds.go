package broker

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"unicode"
)

// ParseSeeds reads a list of broker addresses as people paste it: separated by
// commas or spaces, perhaps quoted, perhaps with PLAINTEXT:// before them or
// without the usual port.
func ParseSeeds(text string) ([]string, error) {
	var seeds []string
	for _, word := range strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;\"'\ufeff", r)
	}) {
		seed, err := parseSeed(word)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, seed)
	}
	if len(seeds) == 0 {
		return nil, errors.New("no broker address was given")
	}
	return seeds, nil
}

func parseSeed(word string) (string, error) {
	addr := word
	if scheme, rest, ok := strings.Cut(word, "://"); ok {
		if !strings.EqualFold(scheme, "plaintext") && !strings.EqualFold(scheme, "kafka") {
			return "", fmt.Errorf("broker address starts with %s://, but only plain-text listeners are supported", scheme)
		}
		addr = strings.TrimSuffix(rest, "/")
	}
	if !strings.Contains(addr, ":") || strings.HasSuffix(addr, "]") {
		addr += ":9092"
	}
	host, port, err := net.SplitHostPort(addr)
	if n, bad := strconv.ParseUint(port, 10, 16); err != nil || host == "" || bad != nil || n == 0 {
		return "", fmt.Errorf("%q is not a broker address; write it as host:9092", word)
	}
	return addr, nil
}
