package registry

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/twmb/franz-go/pkg/sr"
)

// ErrMissing is the registry's word that an id does not exist.
var ErrMissing = errors.New("the registry has no such schema")

// outage is a failure that any other id would meet too.
type outage struct{ error }

var (
	errNotARegistry = outage{errors.New("the schema registry's address does not answer like a registry; check the URL's port and path")}
	errTooLarge     = fmt.Errorf("it is too large: over %d MiB or %d references", maxSchemaBytes>>20, maxReferences)
)

// classify rewords a failed request. It never quotes an answer's body, where a
// gateway may echo the credentials.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if answer, ok := errors.AsType[*sr.ResponseError](err); ok {
		return classifyAnswer(answer)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLarge
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return outage{errors.New("the schema registry did not answer in time")}
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return outage{fmt.Errorf("the schema registry's certificate is not trusted (%w); check schemaRegistry.caFile", e.Err)}
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return outage{fmt.Errorf("the schema registry cannot be reached: %w", e.Err)}
	}
	return errNotARegistry
}

func classifyAnswer(answer *sr.ResponseError) error {
	status := fmt.Errorf("the schema registry answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	switch answer.StatusCode {
	case http.StatusNotFound:
		// A wrong path gives 404 too, with no code or a plain 404 for one.
		if answer.ErrorCode/100 == http.StatusNotFound {
			return ErrMissing
		}
		return errNotARegistry
	case http.StatusUnauthorized:
		return outage{fmt.Errorf("%w; check schemaRegistry.username and password, or token", status)}
	case http.StatusForbidden:
		return fmt.Errorf("%w; the account needs to read this schema's subject", status)
	case http.StatusInternalServerError, http.StatusUnprocessableEntity:
		return status // which one bad schema can cause
	}
	return outage{status}
}
