package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// A word names a secret if it is one of secretWords, or ends in one of secretEndings.
	secretWords   = strings.Fields(`pwd pass pat auth authorization bearer cookie jwt dsn sig signature`)
	secretEndings = strings.Fields(`secret secrets password passwd passphrase passcode credential credentials token
		apikey apikeys accesskey accesskeys privatekey privatekeys secretkey secretkeys`)
	// "key" alone is a map key far more often than a credential.
	keyOwners = strings.Fields(`api access private secret auth license signing encryption service master
		subscription app admin`)
	// A name that ends like this describes a secret and does not hold one.
	aboutWords = strings.Fields(`file path dir url uri endpoint type name id mode method limit count length ttl
		expiry enabled required header sock env user username host provider scheme`)
	// These tokens are cursors or counts.
	pagingWords = strings.Fields(`page next continuation pagination progress max cursor sync`)
)

func wordsOf(name string) []string {
	if name == "" {
		return nil
	}
	words := wordPattern.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// IsName reports whether a variable or argument of this name holds a secret.
func IsName(name string) bool {
	words := wordsOf(name)
	if len(words) == 0 || slices.Contains(aboutWords, words[len(words)-1]) {
		return false
	}
	isVariable := name == strings.ToUpper(name)
	previous := ""
	for _, word := range words {
		switch {
		case isSecretWord(word) && !slices.Contains(pagingWords, previous):
			return true
		case (word == "key" || word == "keys") && slices.Contains(keyOwners, previous):
			return true
		case word == "key" && previous != "" && isVariable: // as in STRIPE_KEY
			return true
		}
		previous = word
	}
	return false
}

func isSecretWord(word string) bool {
	endsIn := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, endsIn)
}

// describesSecret reports whether a name, such as type or user, says something
// about a secret beside it.
func describesSecret(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains(aboutWords, words[len(words)-1])
}

// nameOfField returns the name that decides whether a field of an object is
// secret. All under a secret name is, but for what only describes it. In
// {name: API_TOKEN, value: …} the name stands beside the value.
func nameOfField(outer string, object *jsonval.Object, key string) string {
	if label := cmp.Or(object.Str("name"), object.Str("key")); key == "value" && IsName(label) {
		return label
	}
	if outer != "" && IsName(outer) && !describesSecret(key) {
		return outer
	}
	return key
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && !strings.Contains(word, "=") }

// flagOf returns the flag whose value is args[i], or "".
func flagOf(args []string, i int) string {
	if i > 0 && isFlag(args[i-1]) && !strings.HasPrefix(args[i], "-") {
		return args[i-1]
	}
	return ""
}
