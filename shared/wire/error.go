package wire

import (
	"errors"
	"fmt"
)

// Code sorts errors by what the asker can do about them.
type Code string

// The codes of an Error.
const (
	BadRequest  Code = "bad-request" // mend the request
	BadQuery    Code = "bad-query"   // mend the query at Span
	BadCursor   Code = "bad-cursor"  // start again without the cursor
	NoSuchTopic Code = "no-such-topic"
	Denied      Code = "denied"      // by the access rules, or by Kafka to the proxy's credentials
	Busy        Code = "busy"        // too many requests are open or waiting; try again
	Unavailable Code = "unavailable" // Kafka did not answer; try again
)

// Error ends a request that could not be started or answered.
type Error struct {
	Code    Code       `json:"code"`
	Message string     `json:"message"`
	Span    *QuerySpan `json:"span,omitempty"`
}

// QuerySpan is a stretch of the query's text, in bytes.
type QuerySpan struct {
	From int `json:"from"`
	To   int `json:"to"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError gives err's Error. One that has none is put down to Kafka.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Unavailable, Message: err.Error()}
}
