# A real OpenSearch and Solr, and the Sickle harvester, for the tests of publishing.
set -euo pipefail
apt-get install -y -qq python3-venv >/dev/null
[ -x /opt/bibpipe-opensearch/bin/opensearch ] ||
    micromamba create -y -q -p /opt/bibpipe-opensearch -c conda-forge opensearch
# The package leaves out this empty folder, and the server may not make it.
mkdir -p /opt/bibpipe-opensearch/libexec/opensearch/plugins
chmod -R a+rX /opt/bibpipe-opensearch
# Solr 9, which VuFind ships.
[ -x /opt/bibpipe-solr/bin/solr ] ||
    micromamba create -y -q -p /opt/bibpipe-solr -c conda-forge apache-solr=9
python3 -m venv /opt/bibpipe-sickle
/opt/bibpipe-sickle/bin/pip install -q sickle
