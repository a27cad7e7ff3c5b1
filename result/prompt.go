package result

// HitRate is the part of a Scenario that only prompt scenarios fill in.
type HitRate struct {
	Model    string         `json:"model,omitempty"`
	Expected []string       `json:"expected,omitempty"` // the tools that count as a hit
	Hits     int            `json:"hits"`
	Trials   int            `json:"trials"` // scored trials only
	Errors   int            `json:"errors"` // requests that the provider did not answer
	Interval []float64      `json:"interval,omitempty"`
	Called   map[string]int `json:"called,omitempty"`
}

// Model sums up the prompt scenarios of one model.
type Model struct {
	Name string `json:"name"`
}
