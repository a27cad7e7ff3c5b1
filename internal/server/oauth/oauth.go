// Package oauth gets tokens for a server: by client credentials, or from a
// login that was stored earlier. Only Login ever involves a browser.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcprove/mcprove/internal/base/secret"
)

const (
	// lateAnswerTime is how long a renewal outlives the request that began it.
	// The issuer may have voided the refresh token, so a late answer is still stored.
	lateAnswerTime = 10 * time.Second
	// renewalTime ends a renewal for a request that has no limit, such as an event stream.
	renewalTime = 2 * time.Minute
	// expiryMargin is how long before its end a token is replaced.
	expiryMargin = 10 * time.Second
)

// Authorizer holds the token for one server. A nil *Authorizer has none.
type Authorizer struct {
	server Server
	grant  atomic.Pointer[grant] // nil before the first 401, and after a failure

	// renewing is a lock that a request can stop waiting for. It guards the rest, and changes of grant.
	renewing   chan struct{}
	protection protection // as of the last 401
	failure    error      // of a renewal before any 401, for the 401 that follows
}

// grant is a token, and where it came from.
type grant struct {
	*oauth2.Token
	login *login // nil for client credentials
}

// For returns the Authorizer of a server. It does nothing until a 401.
func For(server Server) *Authorizer {
	return &Authorizer{server: server.withoutUser(), renewing: make(chan struct{}, 1)}
}

// Token returns the access token to send with a request, or "". If it cannot
// replace one that expires, the 401 that follows reports why. The only error is
// that the request ended while it waited.
func (a *Authorizer) Token(req *http.Request) (string, error) {
	if a == nil {
		return "", nil
	}
	old := a.grant.Load()
	if old != nil && expiresSoon(old.Token) && !isLast(req) {
		err := a.exclusively(req.Context(), func(ctx context.Context) error {
			if a.grant.Load() == old {
				a.failure = a.renew(ctx, old.AccessToken)
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	return a.accessToken(), nil
}

func (a *Authorizer) accessToken() string {
	if g := a.grant.Load(); g != nil {
		return g.AccessToken
	}
	return ""
}

// isLast reports whether a request ends the session. It is worth no refresh:
// the program is about to exit, and might not live to store the answer.
func isLast(req *http.Request) bool { return req.Method == http.MethodDelete }

func expiresSoon(t *oauth2.Token) bool {
	margin := expiryMargin
	if t.ExpiresIn > 0 { // or a short-lived token would be replaced for every request
		margin = min(margin, time.Duration(t.ExpiresIn)*time.Second/2)
	}
	return !t.Expiry.IsZero() && time.Until(t.Expiry) < margin
}

// Renew answers the 401 that a request with the given token got, on its nth try.
// It returns nil if the request is worth sending again.
func (a *Authorizer) Renew(req *http.Request, resp *http.Response, refused string, try int) error {
	const prefix = "the server answered HTTP 401"
	switch {
	case isLast(req):
		return errors.New(prefix)
	case try > 2 && a.server.FreePort:
		return fmt.Errorf("%s to a token that was just issued; if the issuer ties a login to one port, "+
			"give the server a fixed port, and run: mcprove login", prefix)
	case try > 2:
		return fmt.Errorf("%s to a token that was just issued; check the client's scopes and audience, or run: %s",
			prefix, a.server.loginCommand())
	}
	err := a.exclusively(req.Context(), func(ctx context.Context) error {
		if token := a.accessToken(); token != refused && token != "" {
			return nil // another request has renewed it
		}
		if err := a.failure; err != nil {
			a.failure = nil
			return err
		}
		a.protection = discover(ctx, a.server, resp.Header)
		return a.renew(ctx, refused)
	})
	if _, ok := errors.AsType[*noCredentials](err); ok {
		return fmt.Errorf("%s; %w", prefix, err)
	}
	if err != nil {
		return fmt.Errorf("%s, and %w", prefix, err)
	}
	return nil
}

// exclusively does work while it holds renewing. It returns as soon as waiter
// ends, and the work then has lateAnswerTime left.
func (a *Authorizer) exclusively(waiter context.Context, work func(context.Context) error) error {
	select {
	case a.renewing <- struct{}{}:
	case <-waiter.Done():
		return waiter.Err()
	}
	done := make(chan error, 1)
	go func() {
		defer func() { <-a.renewing }()
		ctx, cancel := context.WithTimeout(context.Background(), renewalTime)
		defer cancel()
		stop := context.AfterFunc(waiter, func() { time.AfterFunc(lateAnswerTime, cancel) })
		defer stop()
		done <- work(ctx)
	}()
	select {
	case err := <-done:
		return err
	case <-waiter.Done():
		return waiter.Err()
	}
}

// renew replaces an access token, which may be "". The caller holds renewing.
func (a *Authorizer) renew(ctx context.Context, stale string) error {
	a.failure = nil
	g, err := a.newGrant(ctx, stale)
	if err == nil {
		secret.Add(g.AccessToken)
		secret.Add(g.RefreshToken)
	}
	a.grant.Store(g)
	return err
}

// newGrant prefers a stored login to client credentials, unless it is another client's.
func (a *Authorizer) newGrant(ctx context.Context, stale string) (*grant, error) {
	client := readEnvClient()
	stored, err := findLogin(a.server, a.protection)
	switch {
	case client.secret != "" && (err != nil || stored.ClientID != client.id):
		token, err := client.token(ctx, a.protection)
		if err != nil {
			return nil, fmt.Errorf("MCPROVE_CLIENT_ID and MCPROVE_CLIENT_SECRET got no token: %w", err)
		}
		return &grant{Token: token}, nil
	case errors.Is(err, os.ErrNotExist):
		return nil, &noCredentials{server: a.server, metadata: a.protection.problem}
	case err != nil:
		return nil, err
	}
	r := refresh{server: a.server, resource: a.protection.resource, stale: stale, clientSecret: client.secret}
	stored, err = r.ensure(ctx, stored)
	if err != nil {
		return nil, err
	}
	return &grant{Token: stored.token(), login: stored}, nil
}

// noCredentials means that there is neither a login nor a client's secret.
type noCredentials struct {
	server   Server
	metadata error // may be why a login was not found
}

func (e *noCredentials) Error() string {
	message := "it asks who is calling\nsign in with one of these:\n" + // reports may show the first line alone
		"    a token:             --header 'Authorization: Bearer ${env.TOKEN}'\n" +
		"    OAuth, in CI:        set MCPROVE_CLIENT_ID and MCPROVE_CLIENT_SECRET\n" +
		"    OAuth, in a browser: " + e.server.loginCommand()
	if e.metadata != nil {
		message += "\nOAuth needs the server's metadata, but " + e.metadata.Error()
	}
	return message
}

// Advice returns what to add to the message about a refusal, or "". A 403 that
// asks for more scope is not answered, as a scenario may be testing for it.
func (a *Authorizer) Advice(resp *http.Response) string {
	needed := challengeScopes(resp.Header)
	if len(needed) == 0 || challengeParam(resp.Header, "error") != "insufficient_scope" {
		return ""
	}
	advice := fmt.Sprintf(" and asks for the scope %q", strings.Join(needed, " "))
	if a == nil {
		return advice
	}
	g := a.grant.Load()
	if g == nil || g.login == nil {
		return advice
	}
	return advice + "; run: " + a.server.loginCommand("--scope", strings.Join(union(g.login.Scopes, needed), " "))
}

// union joins lists of scopes in order, without repeats.
func union(lists ...[]string) []string {
	var all []string
	for _, scope := range slices.Concat(lists...) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
