package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kafseek/shared/amount"
)

// setting is a name and the value that Kafka is to be given.
type setting struct{ name, value string }

var settingName = regexp.MustCompile(`^[a-z][a-z0-9._-]*$`)

// monthsOrMinutes finds 1M. A search can take it for a minute, but here that would delete a month of records.
var monthsOrMinutes = regexp.MustCompile(`^[\d., ]+M$`)

const maxSettings = 100

func parseName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if len(name) > 200 || !settingName.MatchString(name) {
		return "", refuse("%.60q is not the name of a setting, as retention.ms is", text)
	}
	return name, nil
}

// parseSettings reads entries written name=value.
func parseSettings(entries []string) (settings []setting, _ error) {
	if len(entries) > maxSettings {
		return nil, refuse("a plan takes at most %d settings", maxSettings)
	}
	for _, entry := range entries {
		text, value, ok := strings.Cut(entry, "=")
		if !ok {
			return nil, refuse("write a setting as name=value, not %.60q", entry)
		}
		name, err := parseName(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(settings, func(s setting) bool { return s.name == name }) {
			return nil, refuse("%s is given twice", name)
		}
		if value, err = parseValue(name, strings.TrimSpace(value)); err != nil {
			return nil, refuse("%s: %v", name, err)
		}
		settings = append(settings, setting{name, value})
	}
	return settings, nil
}

func parseValue(name, text string) (string, error) {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") { // as kafka-configs.sh wants a list
		text = text[1 : len(text)-1]
	}
	number, notNumber := strconv.ParseInt(text, 10, 64)
	var err error
	switch word := strings.ToLower(text); {
	case !expressible(text):
		return "", refuse("Kafka's tools cannot take a value that holds =, [, ] or a control character")
	case name == "cleanup.policy":
		return parsePolicy(word)
	case notNumber == nil:
	case strings.HasPrefix(name, "retention.") && slices.Contains([]string{"forever", "for ever", "unlimited", "infinite"}, word):
		number = -1
	case strings.HasSuffix(name, ".ms") && monthsOrMinutes.MatchString(text):
		return "", refuse("%.40q could be months or minutes; write days or minutes, as in 30d or 30min", text)
	case strings.HasSuffix(name, ".ms"):
		if number, err = amount.ParseCount(text); err != nil || strings.ContainsFunc(text, unicode.IsLetter) { // 5m is no five million
			length, err := amount.ParseDuration(text)
			return strconv.FormatInt(length.Milliseconds(), 10), err
		}
	case strings.HasSuffix(name, ".bytes"):
		number, err = amount.ParseSize(text)
	default:
		return text, nil
	}
	return strconv.FormatInt(number, 10), err
}

func expressible(value string) bool {
	return !strings.ContainsAny(value, "=[]") && printable(value)
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}

func parsePolicy(text string) (string, error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if len(words) == 0 || slices.ContainsFunc(words, func(w string) bool { return w != "delete" && w != "compact" }) {
		return "", refuse("it must be delete, compact or compact,delete, not %.40q", text)
	}
	return strings.Join(words, ","), nil
}

// addConfig spells settings for kafka-configs.sh, which splits at commas outside brackets.
func addConfig(settings []setting) string {
	pairs := make([]string, len(settings))
	for i, s := range settings {
		if pairs[i] = s.name + "=" + s.value; s.value == "" || strings.Contains(s.value, ",") {
			pairs[i] = s.name + "=[" + s.value + "]"
		}
	}
	return strings.Join(pairs, ",")
}
