# Antiphon's settings for compose.gpu.yaml and `antiphon fish`. Keys come from the environment.
profile: gpu
asr: {url: "http://127.0.0.1:8083"}
llm: {url: "http://127.0.0.1:8081"}
tts: {url: "http://127.0.0.1:8080"}
