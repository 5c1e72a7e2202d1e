"""llama.py TOOL ARGUMENTS ANSWER: runs llama-server on a one-layer model whose weights are set below.

It calls TOOL while the prompt holds more user messages than tool results, and otherwise says ANSWER.
Nothing is learned: it exists so that a real server's parsers, grammar and cache have something to run.
"""
import os
import signal
import socket
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import gguf
import numpy as np

tool, arguments, ANSWER = sys.argv[1:]
out = str(Path.home() / "model.gguf")
# The brace is a token of its own: the grammar starts there, and aborts the server if that token does not fit.
BRACE, CALL = "\n{", f'"name": "{tool}", "arguments": {arguments}}}\n'
USER, RESULT, OPEN, CLOSE, END = "<|im_start|>user", "</tool_response>", "<tool_call>", "</tool_call>", "<|im_end|>"

TEMPLATE = r"""
{%- if tools %}{{ '<|im_start|>system\n<tools>\n' }}
  {%- for t in tools %}{{ t | tojson }}{{ '\n' }}{% endfor %}{{ '</tools><|im_end|>\n' }}
{%- endif %}
{%- for m in messages %}{{ '<|im_start|>' + m.role + '\n' }}
  {%- if m.role == 'tool' %}{{ '<tool_response>\n' + m.content + '\n</tool_response>' }}
  {%- elif m.content %}{{ m.content }}{% endif %}
  {%- for c in m.tool_calls or [] %}{{ '<tool_call>\n{"name": "' + c.function.name + '", "arguments": ' }}
    {{- c.function.arguments | tojson }}{{ '}\n</tool_call>' }}
  {%- endfor %}{{ '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}""".strip()

T = gguf.TokenType
vocabulary = {"<unk>": T.UNKNOWN, END: T.CONTROL, "<|im_start|>": T.CONTROL, USER: T.CONTROL, "▁": T.NORMAL}
vocabulary |= {word: T.USER_DEFINED for word in (RESULT, OPEN, BRACE, CALL, CLOSE, ANSWER)}
vocabulary |= {f"<0x{byte:02X}>": T.BYTE for byte in range(256)}
token = list(vocabulary).index

WIDTH = 32
PLAIN, ASKED, ANSWERED, PENDING, SLOW = 0, 1, 2, 3, WIDTH - 1
embed, unembed = np.zeros((2, len(vocabulary), WIDTH), np.float32)
q, k, v, o, nothing = np.zeros((5, WIDTH, WIDTH), np.float32)
embed[:, PLAIN] = 1

# The one head averages +1 for each user message and -1 for each result, in the axis that RoPE turns least.
for word, axis, sign in ((USER, ASKED, 1), (RESULT, ANSWERED, -1)):
    embed[token(word)] = np.eye(WIDTH)[axis]
    k[SLOW, axis], v[0, axis] = 3, sign / WIDTH**0.5
q[SLOW, PLAIN], o[PENDING, 0] = 3, 1
unembed[token(ANSWER), PLAIN], unembed[token(OPEN), PENDING] = 10, 1000

# Each scripted token has an axis of its own, which names the token after it.
script = {OPEN: BRACE, BRACE: CALL, CALL: CLOSE, CLOSE: END, ANSWER: END}
for axis, (word, following) in enumerate(script.items(), PENDING + 1):
    embed[token(word)] = np.eye(WIDTH)[axis]
    unembed[token(following), axis] = 5000

w = gguf.GGUFWriter(out, "llama")
w.add_context_length(32768), w.add_embedding_length(WIDTH), w.add_feed_forward_length(WIDTH), w.add_block_count(1)
w.add_head_count(1), w.add_layer_norm_rms_eps(1e-6), w.add_rope_freq_base(1e12)
w.add_tokenizer_model("llama"), w.add_token_list(list(vocabulary)), w.add_token_types(list(vocabulary.values()))
w.add_token_scores([0.0] * len(vocabulary)), w.add_add_bos_token(False), w.add_add_space_prefix(False)
w.add_unk_token_id(0), w.add_bos_token_id(0), w.add_eos_token_id(token(END)), w.add_chat_template(TEMPLATE)
ones = np.ones(WIDTH, np.float32)
layer = dict(attn_norm=ones, attn_q=q, attn_k=k, attn_v=v, attn_output=o)
layer |= dict(ffn_norm=ones, ffn_gate=nothing, ffn_up=nothing, ffn_down=nothing)
tensors = dict(token_embd=embed, output_norm=ones, output=unembed) | {f"blk.0.{n}": t for n, t in layer.items()}
for name, tensor in tensors.items():
    w.add_tensor(name + ".weight", tensor)
w.write_header_to_file(), w.write_kv_data_to_file(), w.write_tensors_to_file(), w.close()

with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
server = os.getpid()
if os.fork():
    program = Path(sys.executable).with_name("llama-server")
    options = f"--host 127.0.0.1 --port {port} --jinja --offline --no-webui -c 32768 -np 1 -t 1 -n 64 --temp 0"
    os.execv(program, [program, "-m", out, *options.split()])


def healthy():
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False


# The child announces the server, and ends it if the test is killed.
os.close(2)
while not healthy():
    if os.getppid() != server:
        sys.exit(1)
    time.sleep(0.05)
print(f"ready http://127.0.0.1:{port}/v1", flush=True)
sys.stdin.read()
if os.getppid() == server:
    os.kill(server, signal.SIGKILL)
