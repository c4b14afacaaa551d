package access

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"kafseek/shared/wire"
)

// Token is a fixed secret and whom it stands for.
type Token struct {
	Name, Secret string
	Groups       []string
}

// tokens are kept by their hashes, so that the time of a look-up tells nothing of a secret.
type tokens map[[sha256.Size]byte]User

func newTokens(given []Token) (tokens, error) {
	if len(given) == 0 {
		return nil, errors.New("--auth token needs a token: set KAFSEEK_AUTH_TOKEN, pass --token-file, or list access.tokens in the config")
	}
	all := tokens{}
	for i, t := range given {
		sum := sha256.Sum256([]byte(tidy(t.Secret)))
		switch other, taken := all[sum]; {
		case t.Name == "":
			return nil, fmt.Errorf("token %d has no name", i+1)
		case tidy(t.Secret) == "":
			return nil, fmt.Errorf("the token named %q is empty; make one with: openssl rand -hex 24", t.Name)
		case taken:
			return nil, fmt.Errorf("the tokens named %q and %q are the same", other.Name, t.Name)
		}
		all[sum] = User{Name: t.Name, Groups: t.Groups, Auth: wire.AuthToken}
	}
	return all, nil
}

func (all tokens) verify(token string) (User, error) {
	user, known := all[sha256.Sum256([]byte(token))]
	if !known {
		return User{}, errors.New("the proxy does not know this token")
	}
	return user, nil
}
