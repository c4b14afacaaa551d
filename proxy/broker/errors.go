package broker

import (
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"
)

// ErrSilent marks a broker that did not answer in time. Asking again at once
// would only double the wait.
var ErrSilent = errors.New("did not answer")

var errNotKafka = errors.New("does not speak Kafka's plain-text protocol; check the port, and whether it expects TLS")

// explain words a failed exchange for the person who will read it.
func (n *node) explain(err error) error {
	netErr, isNet := errors.AsType[net.Error](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errNotKafka):
		return fmt.Errorf("%s %w", n.addr, errNotKafka)
	case isDNS:
		return fmt.Errorf("the host name in broker address %s cannot be resolved from here", n.addr)
	case errors.Is(err, ErrSilent), isNet && netErr.Timeout():
		return fmt.Errorf("broker %s %w within %s", n.addr, ErrSilent, n.patience)
	case errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("broker %s refused the connection", n.addr)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return fmt.Errorf("broker %s closed the connection; it may be restarting, or expect TLS or a login", n.addr)
	}
	return fmt.Errorf("broker %s: %w", n.addr, err)
}

// The refusals that callers tell apart.
var (
	ErrDenied       = errors.New("not authorised")
	ErrUnknownTopic = errors.New("the topic or partition no longer exists")
	ErrOutOfRange   = errors.New("the offset is outside the log")
)

// CodeError turns an error code of Kafka's into an error, or 0 into nil.
func CodeError(code int16) error {
	switch code {
	case 0:
		return nil
	case kerr.TopicAuthorizationFailed.Code:
		return fmt.Errorf("%w to read this topic", ErrDenied)
	case kerr.UnknownTopicOrPartition.Code, kerr.UnknownTopicID.Code, kerr.InconsistentTopicID.Code, kerr.InvalidTopicException.Code:
		return ErrUnknownTopic
	case kerr.OffsetOutOfRange.Code:
		return ErrOutOfRange
	case kerr.LeaderNotAvailable.Code:
		return ErrNoLeader
	}
	return kerr.ErrorForCode(code)
}

// Transient reports whether a request that failed so is worth sending again
// shortly, after a fresh look at who leads the partition.
func Transient(err error) bool {
	if kafkaErr, ok := errors.AsType[*kerr.Error](err); ok {
		return kafkaErr.Retriable
	}
	for _, lasting := range []error{ErrDenied, ErrSilent, ErrUnsupported, ErrNotReadOnly, errNotKafka} {
		if errors.Is(err, lasting) {
			return false
		}
	}
	return err != nil
}
