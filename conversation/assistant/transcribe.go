package assistant

import (
	"bytes"
	"context"
	"mime/multipart"
	"net/textproto"
	"strings"

	"valet/conversation/assistant/llm"
)

const maxAudioBytes = 25 << 20

// Transcribe returns the words of a recording, which are empty if nothing was said.
// The error is an *llm.Error unless ctx has ended.
func (a *Assistant) Transcribe(ctx context.Context, mime string, audio []byte) (string, error) {
	endpoint := a.options.Config().Transcription
	mediaType, _, _ := strings.Cut(strings.ToLower(mime), ";")
	mediaType = strings.TrimSpace(mediaType)
	_, subtype, _ := strings.Cut(mediaType, "/")
	extension := audioExtensions[strings.TrimPrefix(subtype, "x-")]
	switch {
	case endpoint == nil:
		return "", &llm.Error{Kind: llm.Unavailable, Detail: "no transcription is configured"}
	case len(audio) > maxAudioBytes:
		return "", &llm.Error{Kind: llm.TooLong, Detail: "the recording is over 25 MB"}
	case extension == "":
		return "", &llm.Error{Kind: llm.Rejected, Detail: "the recording's format is not one that providers take"}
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
	var reply struct{ Text string }
	client := a.client("transcription", endpoint)
	err := client.Post(ctx, "/audio/transcriptions", form.FormDataContentType(), body.Bytes(), &reply)
	return strings.TrimSpace(reply.Text), err
}

// audioExtensions has a file's extension for each media subtype: providers tell the format by the name.
var audioExtensions = map[string]string{
	"ogg": "ogg", "opus": "ogg", "mpeg": "mp3", "mp3": "mp3", "mp4": "m4a", "m4a": "m4a",
	"wav": "wav", "wave": "wav", "webm": "webm", "flac": "flac", "aac": "aac", "amr": "amr",
}
