package assistant

import (
	"bytes"
	"cmp"
	"context"
	"mime/multipart"
	"net/textproto"
	"strings"

	"valet/conversation/assistant/llm"
)

const maxAudioBytes = 25 << 20

// For a provider that counts seconds, or nothing. Speech in Opus at 16 kbit/s has 2,000 bytes a second.
const (
	tokensPerSecond    = 10
	audioBytesPerToken = 200
)

// Transcript is what was heard in a recording.
type Transcript struct {
	Words string // Empty if nothing was said.
	Usage llm.Usage
}

// Transcribe returns the words of a recording.
// The error is an *llm.Error unless ctx has ended.
func (a *Assistant) Transcribe(ctx context.Context, mime string, audio []byte) (Transcript, error) {
	endpoint := a.options.Config().Transcription
	mediaType, _, _ := strings.Cut(strings.ToLower(mime), ";")
	mediaType = strings.TrimSpace(mediaType)
	_, subtype, _ := strings.Cut(mediaType, "/")
	extension := audioExtensions[strings.TrimPrefix(subtype, "x-")]
	switch {
	case endpoint == nil:
		return Transcript{}, &llm.Error{Kind: llm.Unavailable, Detail: "no transcription is configured"}
	case len(audio) > maxAudioBytes:
		return Transcript{}, &llm.Error{Kind: llm.TooLong, Detail: "the recording is over 25 MB"}
	case extension == "":
		return Transcript{}, &llm.Error{Kind: llm.Rejected, Detail: "the recording's format is not one that providers take"}
	}
	body := bytes.NewBuffer(make([]byte, 0, len(audio)+1<<10))
	form := multipart.NewWriter(body) // Writing to memory cannot fail.
	_ = form.WriteField("model", endpoint.Name)
	file, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", "voice."+extension)},
		"Content-Type":        {mediaType},
	})
	_, _ = file.Write(audio)
	_ = form.Close()
	var reply struct {
		Text  string
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Seconds float64
		}
	}
	client := a.client("transcription", endpoint)
	if err := client.Post(ctx, "/audio/transcriptions", form.FormDataContentType(), body.Bytes(), &reply); err != nil {
		return Transcript{}, err
	}
	u := reply.Usage
	used := llm.Usage{
		Input:  cmp.Or(max(0, u.Input), max(0, int(u.Seconds*tokensPerSecond)), 1+len(audio)/audioBytesPerToken),
		Output: cmp.Or(max(0, u.Output), len(reply.Text)/4),
	}
	a.options.OnUsage(client.Section, used)
	return Transcript{strings.TrimSpace(reply.Text), used}, nil
}

// audioExtensions has a file's extension for each media subtype: providers tell the format by the name.
var audioExtensions = map[string]string{
	"ogg": "ogg", "opus": "ogg", "mpeg": "mp3", "mp3": "mp3", "mp4": "m4a", "m4a": "m4a",
	"wav": "wav", "wave": "wav", "webm": "webm", "flac": "flac", "aac": "aac", "amr": "amr",
}
