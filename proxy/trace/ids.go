package trace

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kafseek/shared/wire"
)

const (
	maxIDs      = 50_000
	maxAliases  = 32 // ids of one message
	maxIDBytes  = 256
	maxFileSize = 16 << 20
)

// tidyID takes off what copying and pasting puts round an id.
func tidyID(id string) string {
	return strings.TrimFunc(id, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`“”‘’\ufeff\u200b", r)
	})
}

// parseIDs tidies the ids of a request, and drops those that repeat.
func parseIDs(given []string, separate bool) ([]string, error) {
	var ids []string
	seen := map[string]bool{}
	for _, id := range given {
		id = tidyID(id)
		if len(id) > maxIDBytes || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
			return nil, wire.Errorf(wire.BadRequest, "%.60q is not an id: an id is one line of text, of at most %d bytes", id, maxIDBytes)
		}
		if folded := string(appendFolded(nil, []byte(id))); id != "" && !seen[folded] {
			seen[folded], ids = true, append(ids, id)
		}
	}
	switch {
	case len(ids) == 0:
		return nil, wire.Errorf(wire.BadRequest, "give an id to trace, such as order-88412")
	case !separate && len(ids) > maxAliases:
		return nil, wire.Errorf(wire.BadRequest, "one message can have at most %d ids, not %d; use --ids for many messages", maxAliases, len(ids))
	case len(ids) > maxIDs:
		return nil, wire.Errorf(wire.BadRequest, "one trace takes at most %d ids, not %d; split them", maxIDs, len(ids))
	}
	return ids, nil
}

var (
	// columnName is what people call a column of ids.
	columnName = regexp.MustCompile(`^(?:(?i:(?:[\pL]+[ _.-])*(?:ids?|keys?|uuids?|guids?|numbers?|no\.?|refs?|references?|orders?))|\pL+(?:Id|ID)s?|(?i:(?:order|trace|message|payment|correlation)ids?))$`)
	// spreadsheetNumber is a long number that a spreadsheet has rounded.
	spreadsheetNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
)

// ReadIDs reads a file with one id on each line. It skips blank lines, comments
// and a header row, which it returns so that the caller can say so.
func ReadIDs(file io.Reader) (ids []string, header string, _ error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	switch {
	case err != nil:
		return nil, "", err
	case len(data) > maxFileSize:
		return nil, "", fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return nil, "", errors.New("it is not UTF-8 text; save it as UTF-8, with one id on each line")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		id, err := idOnLine(line)
		switch {
		case err != nil:
			return nil, "", fmt.Errorf("line %d, %.60q, %w", i+1, line, err)
		case id == "":
		case len(ids) == 0 && header == "" && columnName.MatchString(id):
			header = id
		case strings.EqualFold(id, header): // files that were joined repeat it
		case columnName.MatchString(id) && header == "" && strings.Contains(ids[0], " "):
			return nil, "", fmt.Errorf("line %d, %.60q, looks like a header under a title; remove the lines above it", i+1, line)
		default:
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, "", errors.New("it holds no ids")
	}
	return ids, header, nil
}

// idOnLine reads a line as a row of CSV that has one cell filled.
func idOnLine(line string) (string, error) {
	line = strings.TrimSpace(line)
	if line == "" || line == "#" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "sep=") || strings.HasPrefix(line, "```") {
		return "", nil
	}
	if strings.Count(line, `"`)%2 == 1 {
		return "", errors.New("has a quote that is not closed; an id takes one line")
	}
	if strings.HasPrefix(line, `="`) { // how a spreadsheet is told to keep digits
		line = line[1:]
	}
	row := csv.NewReader(strings.NewReader(line))
	row.LazyQuotes = true
	if at := strings.IndexAny(line, ";\t"); at >= 0 {
		row.Comma = rune(line[at])
	}
	cells, err := row.Read()
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	switch cells = slices.DeleteFunc(cells, func(cell string) bool { return tidyID(cell) == "" }); {
	case len(cells) == 0:
		return "", nil
	case len(cells) > 1:
		return "", errors.New("has several columns; keep only the ids, one on each line, and quote one that holds a comma")
	case spreadsheetNumber.MatchString(tidyID(cells[0])):
		return "", errors.New("is a number that a spreadsheet has rounded; export the column as text")
	}
	return tidyID(cells[0]), nil
}
