# The page on a CPU. docs/hosting.md says how to use it.
FROM python:3.12-slim

# Hugging Face Spaces runs a container as user 1000.
RUN useradd --create-home --uid 1000 lab
USER lab
WORKDIR /home/lab/app

COPY --chown=lab requirements.txt ./
COPY --chown=lab scripts/setup.sh scripts/machine.py scripts/
# Through bash, because an upload to a Space loses the right to execute.
RUN PIP_NO_CACHE_DIR=1 bash scripts/setup.sh && mkdir -p /home/lab/.cache/huggingface /home/lab/data
COPY --chown=lab . .

# Gradio's variables, so that flags and `-e` can both change them.
ENV GRADIO_SERVER_NAME=0.0.0.0 GRADIO_SERVER_PORT=7860 ATTENTION_LAB_DATA=/home/lab/data container=docker
VOLUME /home/lab/data
EXPOSE 7860
ENTRYPOINT [".venv/bin/python", "app.py", "--no-browser"]
