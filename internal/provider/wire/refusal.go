package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
)

var (
	spendCap = regexp.MustCompile(`(?i)spend_limit|insufficient_quota|billing_(error|hard_limit)|` +
		`credit balance|specified API usage limits`)
	badKey    = regexp.MustCompile(`(?i)API_KEY_INVALID|API key not valid|valid API key`)
	noModel   = regexp.MustCompile(`(?i)model_not_found|model identifier is invalid`)
	toolIndex = regexp.MustCompile(`function_declarations\[(\d+)\]`)
	listIndex = regexp.MustCompile(`\btools[.\[](\d+)`)
	badTools  = regexp.MustCompile(`(?i)\btools\b|schema`)
	tooLong   = regexp.MustCompile(`(?i)context.(length|window|size)|too long|too many tokens`)
	// A policy refuses one prompt with the same statuses as a bad key or a bad schema.
	badPrompt = regexp.MustCompile(`(?i)content.?(filter|policy|management|moderation)|invalid_prompt|` +
		`usage polic|flagged|moderation|prohibited.content|inappropriate content|data_inspection_failed|guardrail`)
	// Gemini's details are matched as text, because gateways pass them on inside a string.
	retryDelay     = regexp.MustCompile(`retryDelay\\*"\s*:\s*\\*"([\d.]+)s`)
	dailyQuota     = regexp.MustCompile(`quotaId\\*"\s*:\s*\\*"\w*PerDay`)
	inConversation = regexp.MustCompile(`\b(messages|contents|input)[.\[]\d`)
)

// statusOverloaded is Anthropic's status for too much traffic overall.
const statusOverloaded = 529

// aboutAccess are the statuses that neither a prompt nor a model's reply can cause.
var aboutAccess = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusNotFound, http.StatusTooManyRequests,
}

// Refusal classifies a response whose status is not a success. Providers
// disagree on statuses, so the body has a say too.
func (e *Endpoint) Refusal(resp *http.Response, body []byte, tools *Tools) error {
	status := resp.StatusCode
	said := fmt.Sprintf("HTTP %d: %s", status, explanation(body))
	words := ownWords(body)
	aboutReply := status >= 400 && !slices.Contains(aboutAccess, status)
	switch {
	case aboutReply && tools.JSON != nil && reportsBrokenCall(body):
		return Errorf(BrokenCall, "%s", said)
	case aboutReply && status <= 500 && badPrompt.MatchString(words),
		status == http.StatusInternalServerError && tooLong.MatchString(words):
		return Errorf(Rejected, "%s", said)
	case status == http.StatusPaymentRequired, status < 500 && spendCap.Match(body):
		return Errorf(Fatal, "the account has reached its spend cap; raise it with the provider (%s)", said)
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		status == http.StatusBadRequest && badKey.Match(body):
		return Errorf(Fatal, "the API key was refused; check %s (%s)", cmp.Or(e.KeyEnv, "the model's keyEnv"), said)
	case status == http.StatusNotFound, status < 500 && noModel.Match(body):
		remedy := cmp.Or(e.Suggestion, "check its name and the address")
		return Errorf(Fatal, "the model %q is unknown at %s; %s (%s)", e.ID, e.URL, remedy, said)
	case status < 400:
		location := resp.Header.Get("Location")
		return Errorf(Fatal, "%s redirects to %q; give the final address, as a key is never sent on", e.URL, location)
	case status == http.StatusTooManyRequests && dailyQuota.Match(body):
		return Errorf(Fatal, "the day's quota for %s is spent; raise it with the provider, or wait (%s)", e.ID, said)
	case status == http.StatusTooManyRequests, status == statusOverloaded:
		return retryLater(Limited, said, resp.Header, body)
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict:
		err := retryLater(Transient, said, resp.Header, body)
		err.MaybePrompt = status == http.StatusInternalServerError
		return err
	case tools.accepted.Load():
		return Errorf(Rejected, "%s", said)
	}
	// Every request has the same tools, so a refusal of those is fatal.
	if name := tools.namedIn(string(body)); name != "" {
		return Errorf(Fatal,
			"the provider refuses the definition of the tool %s; `mcprove lint` shows what providers accept (%s)",
			name, said)
	}
	if tools.JSON != nil && badTools.MatchString(words) && !tooLong.Match(body) && !inConversation.MatchString(words) {
		return Errorf(Fatal, "the provider refuses the tool list (%s)", said)
	}
	return Errorf(Rejected, "%s", said)
}

// namedIn returns the tool that an error body points at, by index or by name.
func (t *Tools) namedIn(body string) string {
	for _, pattern := range []*regexp.Regexp{toolIndex, listIndex} {
		if m := pattern.FindStringSubmatch(body); m != nil {
			if i, err := strconv.Atoi(m[1]); err == nil && i < len(t.list) {
				return t.list[i].Name
			}
		}
	}
	for _, tool := range t.list {
		if strings.Contains(body, "function '"+t.alias(tool.Name)+"'") {
			return tool.Name
		}
	}
	return ""
}

func retryLater(class Class, message string, header http.Header, body []byte) *Error {
	err := Errorf(class, "%s", message)
	err.RetryAfter = retryAfter(header.Get("Retry-After"))
	if m := retryDelay.FindSubmatch(body); m != nil {
		err.RetryAfter = cmp.Or(retryAfter(string(m[1])), err.RetryAfter)
		err.QuotaSpent = class == Limited && err.RetryAfter != nil
	}
	return err
}

// retryAfter reads a number of seconds or a date, and returns nil for anything else.
func retryAfter(value string) *time.Duration {
	const maxSeconds = 1e6 // far more could overflow a Duration
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return new(time.Duration(min(seconds, maxSeconds) * float64(time.Second)))
	}
	if at, err := http.ParseTime(value); err == nil {
		return new(max(time.Until(at), 0))
	}
	return nil
}

const maxExplanation = 400 // characters

// explanation finds the sentence in an error body, whichever API wrote it.
func explanation(body []byte) string {
	value, _ := jsonval.Parse(body)
	top := firstObject(value)
	said := cmp.Or(top.Obj("error").Str("message"), top.Str("error"), top.Str("message"), string(body), "(no body)")
	// Redact before cutting, or half a key would stay.
	runes := []rune(strings.Join(strings.Fields(secret.Redact(said)), " "))
	if len(runes) > maxExplanation {
		return string(runes[:maxExplanation]) + "…"
	}
	return string(runes)
}
