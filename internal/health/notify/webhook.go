package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hcd/internal/health"
	"hcd/internal/protocol/literal"
	"hcd/internal/redact"
	"hcd/internal/version"
)

// longestRetryAfter bounds the pause that a receiver may ask for.
const longestRetryAfter = time.Hour

// web follows no redirect. That would turn a POST into a GET, and show the URL to another host.
var web = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func postToWebhook(ctx context.Context, config health.Config, alert Alert) error {
	alert.Text = alert.incident().FullText()
	var message any = alert
	if wantsDiscord(config) {
		message = discordMessage(alert)
	}
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return call(ctx, "the webhook", config.Webhook, body)
}

func wantsDiscord(config health.Config) bool {
	address, err := url.Parse(config.Webhook)
	if config.Format != health.FormatAuto || err != nil {
		return config.Format == health.FormatDiscord
	}
	host := "." + strings.ToLower(address.Hostname())
	return strings.HasSuffix(host, ".discord.com") || strings.HasSuffix(host, ".discordapp.com")
}

// call posts a body, or with none makes a GET. The address is a secret, so an error quotes only its host.
func call(ctx context.Context, receiver, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, bytes.NewReader(body))
	if err != nil {
		return errors.New(receiver + " has a malformed URL")
	}
	if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	request.Header.Set("User-Agent", "hcd/"+version.String())
	request.Close = true // calls are rare
	receiver += " at " + strings.ToLower(request.URL.Hostname())
	response, err := web.Do(request)
	if err != nil {
		return fmt.Errorf("%s cannot be reached: %w", receiver, errors.Unwrap(err)) // the outer error quotes the URL
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %w", receiver, readBadAnswer(response, request.URL))
	}
	return nil
}

// badAnswer is an answer that is no success.
type badAnswer struct {
	code   int
	reason string
	// retryAfter is how long the receiver asks to be left alone.
	retryAfter time.Duration
}

func (a badAnswer) Error() string {
	text := fmt.Sprintf("answered %d %s", a.code, http.StatusText(a.code))
	if a.reason != "" {
		text += ": " + a.reason
	}
	return text
}

// mayPass reports whether the trouble is the receiver's own, and not this message's.
func (a badAnswer) mayPass() bool {
	return a.code == http.StatusTooManyRequests || a.code == http.StatusRequestTimeout || a.code >= 500
}

func readBadAnswer(response *http.Response, address *url.URL) badAnswer {
	const maxBody, maxReason = 4096, 200
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
	var discord struct {
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &discord) // other receivers send no JSON

	seconds := discord.RetryAfter
	header := response.Header.Get("Retry-After")
	if number, err := strconv.ParseFloat(header, 64); err == nil {
		seconds = number
	}
	if date, err := http.ParseTime(header); err == nil {
		seconds = time.Until(date).Seconds()
	}
	answer := badAnswer{code: response.StatusCode}
	if seconds > 0 {
		answer.retryAfter = time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		// A receiver may repeat the address that it was called at, or only the token at its end.
		secrets := append(redact.URL(address.String()), redact.Arguments(strings.Split(address.Path, "/"))...)
		reason := strings.Join(strings.Fields(redact.Text(string(body), secrets...)), " ")
		answer.reason = fmt.Sprintf("%.*s", maxReason, literal.Text(reason))
	}
	return answer
}

// discordMessage puts the alert in a code block, so that a name from the game
// cannot be a link or markup. It also turns mentions and link previews off.
func discordMessage(alert Alert) map[string]any {
	const (
		// Discord takes 2,000 characters, and may count one as two.
		maxText        = 950
		suppressEmbeds = 1 << 2
	)
	text := []rune(strings.ReplaceAll(alert.Text+"\n"+alert.background(), "`", "'"))
	if len(text) > maxText {
		text = append(text[:maxText], '…')
	}
	title := strings.TrimSpace(string(alert.Kind + " " + alert.Resolves))
	return map[string]any{
		"content":          "**hcd: " + title + "**\n```text\n" + string(text) + "\n```",
		"allowed_mentions": map[string]any{"parse": []string{}},
		"flags":            suppressEmbeds,
	}
}

// background has the time, since an alert that had to wait arrives late.
func (a Alert) background() string {
	text := a.Time.Local().Format("Mon 15:04 MST") + ", node " + a.Node
	if a.Match != "" {
		text += fmt.Sprintf(", match %s, live HCs: %d", a.Match, a.Live)
		if a.Expected > 0 {
			text += fmt.Sprint(" of ", a.Expected)
		}
	}
	return text
}
