# The page on a CPU. docs/hosting.md says how to use it.
FROM python:3.12-slim

# Hugging Face Spaces runs a container as user 1000.
RUN useradd --create-home --uid 1000 lab
USER lab
WORKDIR /home/lab/app

COPY --chown=lab requirements.txt ./
COPY --chown=lab scripts/setup.sh scripts/machine.py scripts/
# Through bash, because an upload to a Space loses the right to execute.
RUN PIP_NO_CACHE_DIR=1 bash scripts/setup.sh && mkdir -p /home/lab/.cache/huggingface
COPY --chown=lab . .

EXPOSE 7860
ENTRYPOINT [".venv/bin/python", "app.py", "--host", "0.0.0.0", "--port", "7860", "--no-browser"]
