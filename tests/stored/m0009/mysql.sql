/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `api_keys`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `api_keys` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `hash` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `role` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `cabinet_id` bigint DEFAULT NULL,
  `created_by` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `expires_at` bigint DEFAULT NULL,
  `last_used_at` bigint DEFAULT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`),
  KEY `keys_by_tenant` (`tenant_id`,`id`),
  KEY `keys_by_cabinet` (`cabinet_id`,`role`),
  KEY `keys_by_maker` (`created_by`,`role`),
  KEY `keys_by_expiry` (`expires_at`),
  KEY `keys_by_age` (`tenant_id`,`created_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=95501246739 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `api_keys` WRITE;
/*!40000 ALTER TABLE `api_keys` DISABLE KEYS */;
INSERT INTO `api_keys` VALUES (14040618605,1,'c50a0324d55fb4611ae5ddefd434ed5562c7c202ce6426bf4e1795a380d86661','device','device',2,61190016697,1798773265484327,NULL,NULL,1,0),(22747921027,1,'38d5946d17ed6ff4c406584568e278c6d3340852fc844bda16b767ee52a5cb71','device',NULL,4,61190016697,1798773265455749,NULL,1798773267180461,1,0),(61190016697,1,'32f1f31b6ce554367842f226da8460dba598fa3b654a9e40aa08e2d0e02696c3','admin','First admin key',NULL,NULL,1798773265203695,NULL,1798773267180461,1,0),(61827349809,1,'ee62458a0950dae16282398618cfd3dd6d417d591e6642619ffa35501cb0bc38','driver',NULL,NULL,61190016697,1798773265275603,32472144000000000,NULL,1,0),(68349559977,1,'c8341f130269d77bc1c16a2f2449bef13e3ecfa2da555f7b661f49af3203cfa7','viewer','viewer',NULL,61190016697,1798773265481498,NULL,NULL,1,0),(70058279423,1,'4da0f39de6edbd66937c0adc24101dc63376714820fe41f6649c89959034a8d6','admin','admin',NULL,61190016697,1798773265487599,NULL,NULL,2,1),(70321460098,1,'9065833ed7928f7e2b9fc36dfad836416fb5309cbdd9c17f60601f45e354ba0b','staff','staff',NULL,61190016697,1798773265478702,NULL,NULL,1,0),(95501246737,2,'c2926ecd6b8fbaeb08125ee7505b4b01eff9ed0fb193c22f0d7e1c28a0461418','admin','First admin key',NULL,NULL,1798773265468601,NULL,NULL,2,0),(95501246738,1,'581198bc80d48866f108db8b42fe4fc50145a1f4a9cb9d3fd0a25ce53dba7149','shopper',NULL,2,61190016697,1798773265551809,1798773865551809,NULL,1,0);
/*!40000 ALTER TABLE `api_keys` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinet_tags`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinet_tags` (
  `cabinet_id` bigint NOT NULL,
  `tag` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`tag`),
  KEY `tags_by_name` (`tenant_id`,`tag`,`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinet_tags` WRITE;
/*!40000 ALTER TABLE `cabinet_tags` DISABLE KEYS */;
INSERT INTO `cabinet_tags` VALUES (3,'NORTH',1);
/*!40000 ALTER TABLE `cabinet_tags` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinets` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `location` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `assortment_revision` bigint NOT NULL,
  `latest_movement_at` bigint DEFAULT NULL,
  `items` bigint NOT NULL,
  `capacity` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `low_items` bigint NOT NULL,
  `empty_items` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  `site` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `layout_since` bigint DEFAULT NULL,
  `history_to` bigint DEFAULT NULL,
  `dex_read_at` bigint DEFAULT NULL,
  `open_incidents` bigint NOT NULL DEFAULT '0',
  `blocks` varchar(16) COLLATE utf8mb4_bin DEFAULT NULL,
  `expiry_told_on` varchar(10) COLLATE utf8mb4_bin DEFAULT NULL,
  `past_revision` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`code`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinets` WRITE;
/*!40000 ALTER TABLE `cabinets` DISABLE KEYS */;
INSERT INTO `cabinets` VALUES (1,1,'GONE','GONE',NULL,'gone\ngone',2,1,2,NULL,0,0,0,0,0,1,NULL,NULL,NULL,NULL,0,NULL,NULL,0),(2,1,'LOBBY','Café lobby','Floor 1','lobby\ncafe lobby\nfloor 1',9,2,1,1798773265541028,2,24,5,2,1,0,NULL,NULL,NULL,NULL,0,NULL,NULL,8),(3,1,'FRESH','Canteen',NULL,'fresh\ncanteen',8,1,1,1772409600000002,1,12,10,0,0,0,NULL,NULL,NULL,NULL,0,NULL,NULL,6),(4,1,'COIL','Snacks',NULL,'coil\nsnacks',5,1,1,1798773265461129,1,20,16,0,0,0,'MALL',NULL,1767585600000000,1769331600000000,1,NULL,NULL,3);
/*!40000 ALTER TABLE `cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `changes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `changes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `seq` bigint DEFAULT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `changes_by_seq` (`seq`,`id`,`tenant_id`)
) ENGINE=InnoDB AUTO_INCREMENT=40 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `changes` WRITE;
/*!40000 ALTER TABLE `changes` DISABLE KEYS */;
INSERT INTO `changes` VALUES (1,1,'key',0,'32f1f31b6ce554367842f226da8460dba598fa3b654a9e40aa08e2d0e02696c3',1,1798773265204439),(2,1,'product',1,'COLA',1,1798773265214048),(3,1,'product',1,'OLD',1,1798773265214048),(4,1,'product',1,'绿茶-500',1,1798773265214048),(5,1,'stock',1,'GONE',1,1798773265222103),(6,1,'stock',1,'LOBBY',1,1798773265222103),(8,1,'stock',1,'GONE',2,1798773265235936),(9,1,'product',1,'OLD',2,1798773265238967),(10,1,'product',1,'EGG',1,1798773265245031),(11,1,'stock',1,'FRESH',1,1798773265251346),(12,1,'stock',1,'FRESH',2,1798773265256691),(13,1,'stock',1,'FRESH',5,1798773265264945),(14,2,'stock',1,'FRESH',8,1798773265272531),(15,2,'key',0,'ee62458a0950dae16282398618cfd3dd6d417d591e6642619ffa35501cb0bc38',1,1798773265276429),(16,3,'product',1,'GUM',1,1798773265399425),(17,3,'stock',1,'COIL',1,1798773265403622),(18,3,'stock',1,'COIL',2,1798773265409309),(19,3,'product',1,'GUM',2,1798773265414702),(20,3,'stock',1,'COIL',3,1798773265426642),(21,3,'stock',1,'COIL',4,1798773265439083),(22,3,'key',0,'38d5946d17ed6ff4c406584568e278c6d3340852fc844bda16b767ee52a5cb71',1,1798773265456060),(23,3,'stock',1,'COIL',5,1798773265462833),(24,3,'key',0,'c2926ecd6b8fbaeb08125ee7505b4b01eff9ed0fb193c22f0d7e1c28a0461418',1,1798773265469038),(25,3,'key',0,'c2926ecd6b8fbaeb08125ee7505b4b01eff9ed0fb193c22f0d7e1c28a0461418',2,1798773265475680),(26,3,'key',0,'9065833ed7928f7e2b9fc36dfad836416fb5309cbdd9c17f60601f45e354ba0b',1,1798773265479042),(27,3,'key',0,'c8341f130269d77bc1c16a2f2449bef13e3ecfa2da555f7b661f49af3203cfa7',1,1798773265481803),(28,4,'key',0,'c50a0324d55fb4611ae5ddefd434ed5562c7c202ce6426bf4e1795a380d86661',1,1798773265484681),(29,4,'key',0,'4da0f39de6edbd66937c0adc24101dc63376714820fe41f6649c89959034a8d6',1,1798773265488027),(30,4,'key',0,'4da0f39de6edbd66937c0adc24101dc63376714820fe41f6649c89959034a8d6',2,1798773265493350),(31,4,'stock',1,'LOBBY',2,1798773265499320),(32,4,'stock',1,'LOBBY',3,1798773265505781),(33,4,'stock',1,'LOBBY',4,1798773265509204),(34,4,'stock',1,'LOBBY',5,1798773265513470),(35,4,'stock',1,'LOBBY',6,1798773265519513),(36,4,'stock',1,'LOBBY',7,1798773265525300),(37,4,'stock',1,'LOBBY',8,1798773265536502),(38,4,'stock',1,'LOBBY',9,1798773265546775),(39,4,'key',0,'581198bc80d48866f108db8b42fe4fc50145a1f4a9cb9d3fd0a25ce53dba7149',1,1798773265552611);
/*!40000 ALTER TABLE `changes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `closing_stock`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `closing_stock` (
  `tenant_id` bigint NOT NULL,
  `period_end` bigint NOT NULL,
  `grain` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `subject_id` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `cost` bigint NOT NULL,
  `retail` bigint NOT NULL,
  `uncosted` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`period_end`,`grain`,`subject_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `closing_stock` WRITE;
/*!40000 ALTER TABLE `closing_stock` DISABLE KEYS */;
INSERT INTO `closing_stock` VALUES (1,1769875200000000,'cabinet',4,17,850,1700,0),(1,1769875200000000,'product',5,17,850,1700,0);
/*!40000 ALTER TABLE `closing_stock` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `counted_lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `counted_lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `dates` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `counted_lots` WRITE;
/*!40000 ALTER TABLE `counted_lots` DISABLE KEYS */;
INSERT INTO `counted_lots` VALUES (3,4,4,'{\"2026-03-04\":5}');
/*!40000 ALTER TABLE `counted_lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `dated_values`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `dated_values` (
  `tenant_id` bigint NOT NULL,
  `fact` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `subject_id` bigint NOT NULL,
  `item_id` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `value` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`fact`,`subject_id`,`item_id`,`starts_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `dated_values` WRITE;
/*!40000 ALTER TABLE `dated_values` DISABLE KEYS */;
INSERT INTO `dated_values` VALUES (1,'cost',5,0,0,'41.6667'),(1,'cost',5,0,1768867200000000,'50');
/*!40000 ALTER TABLE `dated_values` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `dex_meters`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `dex_meters` (
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `meter` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `dex_meters` WRITE;
/*!40000 ALTER TABLE `dex_meters` DISABLE KEYS */;
INSERT INTO `dex_meters` VALUES (1,4,'{\"machine\":{\"serial\":\"SN1\",\"board\":null,\"decimals\":null},\"read_at\":1769331600000000,\"selections\":{\"10\":{\"counters\":{\"vends\":8,\"value\":800,\"price\":100},\"owed\":{\"vends\":0,\"revenue\":null,\"since\":0}},\"99\":{\"counters\":{\"vends\":8,\"value\":800,\"price\":100},\"owed\":{\"vends\":3,\"revenue\":300,\"since\":1768035600000000}}},\"clock\":null,\"has_trailer\":false,\"vends_at_baseline\":10,\"former\":null}');
/*!40000 ALTER TABLE `dex_meters` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `dex_readings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `dex_readings` (
  `cabinet_id` bigint NOT NULL,
  `digest` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `since` bigint NOT NULL,
  `read_at` bigint NOT NULL,
  `answer` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`digest`),
  KEY `readings_by_time` (`cabinet_id`,`read_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `dex_readings` WRITE;
/*!40000 ALTER TABLE `dex_readings` DISABLE KEYS */;
INSERT INTO `dex_readings` VALUES (4,'1de053fe40c4ca1a2f714b97622b5435df70016e72d5be445dc232637f159e9d',1768035600000000,1768035600000000,'{\"baseline\":true,\"read_at\":\"2026-01-10T09:00:00Z\",\"sales\":[],\"unmapped\":[{\"slot\":\"99\",\"price\":100,\"quantity\":0,\"revenue\":0}],\"warnings\":[]}'),(4,'58c11ce9dfc308b64c6bcacc28dcd61830e2c0eeace146a5c91d7b1e81d14872',1768035600000000,1769331600000000,'{\"baseline\":false,\"read_at\":\"2026-01-25T09:00:00Z\",\"sales\":[{\"slot\":\"10\",\"sku\":\"GUM\",\"quantity\":3,\"revenue\":300}],\"unmapped\":[{\"slot\":\"99\",\"price\":100,\"quantity\":3,\"revenue\":300}],\"warnings\":[]}');
/*!40000 ALTER TABLE `dex_readings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `discrepant_cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `discrepant_cabinets` (
  `cabinet_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `discrepant_cabinets` WRITE;
/*!40000 ALTER TABLE `discrepant_cabinets` DISABLE KEYS */;
INSERT INTO `discrepant_cabinets` VALUES (2);
/*!40000 ALTER TABLE `discrepant_cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_heads` (
  `tenant_id` bigint NOT NULL,
  `last_number` bigint NOT NULL,
  `last_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `pruned_number` bigint NOT NULL,
  `pruned_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `last_by_type` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_heads` WRITE;
/*!40000 ALTER TABLE `event_heads` DISABLE KEYS */;
INSERT INTO `event_heads` VALUES (1,55,'5a169d89e6eed926ce708abce8bdaf00',0,'','{\"assortment.updated\":29,\"cabinet.created\":28,\"cabinet.deleted\":11,\"cabinet.updated\":9,\"cost.recorded\":30,\"dex.taken\":37,\"incident.opened\":41,\"key.created\":45,\"key.revoked\":46,\"movement.recorded\":55,\"period.closed\":38,\"product.created\":27,\"product.deleted\":12,\"product.updated\":31,\"sales.imported\":32,\"site.created\":26,\"stock.low\":48,\"stock.recovered\":34,\"webhook.created\":24,\"webhook.updated\":25}'),(2,1,'02ae30f1143a04f48cd07dd28b8a3421',0,'','{\"key.created\":1}');
/*!40000 ALTER TABLE `event_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_outbox`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_outbox` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `events` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=42 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_outbox` WRITE;
/*!40000 ALTER TABLE `event_outbox` DISABLE KEYS */;
/*!40000 ALTER TABLE `event_outbox` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_skus`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_skus` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`,`sku`),
  KEY `events_by_sku` (`tenant_id`,`sku`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_skus` WRITE;
/*!40000 ALTER TABLE `event_skus` DISABLE KEYS */;
INSERT INTO `event_skus` VALUES (1,7,'COLA','assortment.updated'),(1,8,'COLA','assortment.updated'),(1,10,'COLA','assortment.updated'),(1,47,'COLA','movement.recorded'),(1,49,'COLA','movement.recorded'),(1,50,'COLA','movement.recorded'),(1,53,'COLA','movement.recorded'),(1,54,'COLA','movement.recorded'),(1,55,'COLA','movement.recorded'),(1,2,'COLA','product.created'),(1,48,'COLA','stock.low'),(1,15,'EGG','assortment.updated'),(1,16,'EGG','movement.recorded'),(1,17,'EGG','movement.recorded'),(1,18,'EGG','movement.recorded'),(1,20,'EGG','movement.recorded'),(1,21,'EGG','movement.recorded'),(1,22,'EGG','movement.recorded'),(1,13,'EGG','product.created'),(1,19,'EGG','stock.recovered'),(1,29,'GUM','assortment.updated'),(1,30,'GUM','cost.recorded'),(1,33,'GUM','movement.recorded'),(1,36,'GUM','movement.recorded'),(1,40,'GUM','movement.recorded'),(1,27,'GUM','product.created'),(1,31,'GUM','product.updated'),(1,34,'GUM','stock.recovered'),(1,52,'OLD','movement.recorded'),(1,3,'OLD','product.created'),(1,12,'OLD','product.deleted'),(1,8,'绿茶-500','assortment.updated'),(1,51,'绿茶-500','movement.recorded'),(1,4,'绿茶-500','product.created');
/*!40000 ALTER TABLE `event_skus` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `events`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `events` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `cabinet` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `body` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`),
  KEY `events_by_type` (`tenant_id`,`type`,`number`),
  KEY `events_by_cabinet` (`tenant_id`,`cabinet`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `events` WRITE;
/*!40000 ALTER TABLE `events` DISABLE KEYS */;
INSERT INTO `events` VALUES (1,1,'06122017f7a4c55024ad1317f785cc30','key.created',NULL,1798773265203730,254,'{\"id\":\"06122017f7a4c55024ad1317f785cc30\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.20373Z\",\"actor\":null,\"text\":\"The admin key “First admin key” was created\",\"data\":{\"cabinet\":null,\"id\":61190016697,\"name\":\"First admin key\",\"role\":\"admin\"}}'),(1,2,'9d54b7753a8253941fc8f0bf94e77559','product.created',NULL,1798773265213136,391,'{\"id\":\"9d54b7753a8253941fc8f0bf94e77559\",\"type\":\"product.created\",\"timestamp\":\"2027-01-01T03:14:25.213136Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Cola (COLA) was added by First admin key\",\"data\":{\"after\":{\"barcode\":\"049000006346\",\"category\":\"Drinks\",\"image_url\":\"https://shop.example/c.png\",\"name\":\"Cola\",\"price\":350},\"before\":null,\"sku\":\"COLA\"}}'),(1,3,'a79634d1a5aa8b50ee1e6fb6d25aacbf','product.created',NULL,1798773265213166,361,'{\"id\":\"a79634d1a5aa8b50ee1e6fb6d25aacbf\",\"type\":\"product.created\",\"timestamp\":\"2027-01-01T03:14:25.213166Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Withdrawn (OLD) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Withdrawn\",\"price\":100},\"before\":null,\"sku\":\"OLD\"}}'),(1,4,'f6a63b2d19479e0a8fc88a441080f4cb','product.created',NULL,1798773265213182,379,'{\"id\":\"f6a63b2d19479e0a8fc88a441080f4cb\",\"type\":\"product.created\",\"timestamp\":\"2027-01-01T03:14:25.213182Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product 绿茶 🍵 (绿茶-500) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"绿茶 🍵\",\"price\":200},\"before\":null,\"sku\":\"绿茶-500\"}}'),(1,5,'058995ee66b454bcbada08b115e9080f','cabinet.created','GONE',1798773265220211,316,'{\"id\":\"058995ee66b454bcbada08b115e9080f\",\"type\":\"cabinet.created\",\"timestamp\":\"2027-01-01T03:14:25.220211Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"before\":null,\"cabinet\":\"GONE\"}}'),(1,6,'d4370523532c95ddab85cbb9a8b85ca2','cabinet.created','LOBBY',1798773265220425,319,'{\"id\":\"d4370523532c95ddab85cbb9a8b85ca2\",\"type\":\"cabinet.created\",\"timestamp\":\"2027-01-01T03:14:25.220425Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet LOBBY was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"LOBBY\",\"tags\":[]},\"before\":null,\"cabinet\":\"LOBBY\"}}'),(1,7,'1dcf9d2f478dc0d70af7699b98e1e7d6','assortment.updated','GONE',1798773265220632,381,'{\"id\":\"1dcf9d2f478dc0d70af7699b98e1e7d6\",\"type\":\"assortment.updated\",\"timestamp\":\"2027-01-01T03:14:25.220632Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":{\"capacity\":5,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,8,'016f3e2411cae81cac6dca6416518101','assortment.updated','LOBBY',1798773265220667,548,'{\"id\":\"016f3e2411cae81cac6dca6416518101\",\"type\":\"assortment.updated\",\"timestamp\":\"2027-01-01T03:14:25.220667Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of LOBBY was changed by First admin key: COLA added, 绿茶-500 added\",\"data\":{\"cabinet\":\"LOBBY\",\"changes\":[{\"after\":{\"capacity\":18,\"low_at\":8,\"price\":null,\"slots\":[{\"capacity\":10,\"slot\":\"A1\"},{\"capacity\":8,\"slot\":\"A2\"}]},\"before\":null,\"sku\":\"COLA\"},{\"after\":{\"capacity\":6,\"low_at\":null,\"price\":240,\"slots\":[]},\"before\":null,\"sku\":\"绿茶-500\"}]}}'),(1,9,'5159240373b5a673c28f909ee1927a0e','cabinet.updated','LOBBY',1798773265229026,431,'{\"id\":\"5159240373b5a673c28f909ee1927a0e\",\"type\":\"cabinet.updated\",\"timestamp\":\"2027-01-01T03:14:25.229026Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet LOBBY was changed by First admin key: location from none to “Floor 1”, name from “LOBBY” to “Café lobby”\",\"data\":{\"after\":{\"location\":\"Floor 1\",\"name\":\"Café lobby\"},\"before\":{\"location\":null,\"name\":\"LOBBY\"},\"cabinet\":\"LOBBY\"}}'),(1,10,'23f9ac779c248e8f1924c8154dca120c','assortment.updated','GONE',1798773265232624,383,'{\"id\":\"23f9ac779c248e8f1924c8154dca120c\",\"type\":\"assortment.updated\",\"timestamp\":\"2027-01-01T03:14:25.232624Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA removed\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":null,\"before\":{\"capacity\":5,\"low_at\":null,\"price\":null,\"slots\":[]},\"sku\":\"COLA\"}]}}'),(1,11,'3210fb399b16f1e18143f06c98599881','cabinet.deleted','GONE',1798773265235780,317,'{\"id\":\"3210fb399b16f1e18143f06c98599881\",\"type\":\"cabinet.deleted\",\"timestamp\":\"2027-01-01T03:14:25.23578Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was deleted by First admin key\",\"data\":{\"after\":null,\"before\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"cabinet\":\"GONE\"}}'),(1,12,'0ac9a840513e410e922ce688b9d0aaf0','product.deleted',NULL,1798773265238836,363,'{\"id\":\"0ac9a840513e410e922ce688b9d0aaf0\",\"type\":\"product.deleted\",\"timestamp\":\"2027-01-01T03:14:25.238836Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Withdrawn (OLD) was deleted by First admin key\",\"data\":{\"after\":null,\"before\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Withdrawn\",\"price\":100},\"sku\":\"OLD\"}}'),(1,13,'e1d27ed8f64b2636f6aa8d9521eb37b6','product.created',NULL,1798773265244667,385,'{\"id\":\"e1d27ed8f64b2636f6aa8d9521eb37b6\",\"type\":\"product.created\",\"timestamp\":\"2027-01-01T03:14:25.244667Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Egg (EGG) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Egg\",\"price\":400,\"shelf_life_days\":3,\"unit_cost\":150},\"before\":null,\"sku\":\"EGG\"}}'),(1,14,'624e57bdb8a6679474a178ae5f46d38c','cabinet.created','FRESH',1798773265250885,328,'{\"id\":\"624e57bdb8a6679474a178ae5f46d38c\",\"type\":\"cabinet.created\",\"timestamp\":\"2027-01-01T03:14:25.250885Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet FRESH was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"Canteen\",\"tags\":[\"NORTH\"]},\"before\":null,\"cabinet\":\"FRESH\"}}'),(1,15,'e6d4791a3e43a84e4ff53a57ff92093e','assortment.updated','FRESH',1798773265256245,395,'{\"id\":\"e6d4791a3e43a84e4ff53a57ff92093e\",\"type\":\"assortment.updated\",\"timestamp\":\"2027-01-01T03:14:25.256245Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of FRESH was changed by First admin key: EGG added\",\"data\":{\"cabinet\":\"FRESH\",\"changes\":[{\"after\":{\"capacity\":12,\"fill_to\":10,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"EGG\"}]}}'),(1,16,'e7adc9fa1068d6a566ea2db92f6444f0','movement.recorded','FRESH',1798773265264697,741,'{\"id\":\"e7adc9fa1068d6a566ea2db92f6444f0\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.264697Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in FRESH by First admin key: 2 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-1\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T00:00:00Z\",\"reported_at\":\"2026-03-01T00:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.261917Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":2,\"price\":null,\"balance\":2,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":3}}}'),(1,17,'ffc602fa293ba0e07037d9f129981275','movement.recorded','FRESH',1798773265264728,737,'{\"id\":\"ffc602fa293ba0e07037d9f129981275\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.264728Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in FRESH by First admin key: 1 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-2\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-01T00:00:00.000001Z\",\"reported_at\":\"2026-03-01T00:00:00.000001Z\",\"received_at\":\"2027-01-01T03:14:25.261917Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":1,\"price\":null,\"balance\":1,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":4}}}'),(1,18,'6987c8ba6aeb101754c53c8ecb9be04e','movement.recorded','FRESH',1798773265264740,768,'{\"id\":\"6987c8ba6aeb101754c53c8ecb9be04e\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.26474Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in FRESH by First admin key: 6 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-3\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-01T00:00:00.000002Z\",\"reported_at\":\"2026-03-01T00:00:00.000002Z\",\"received_at\":\"2027-01-01T03:14:25.261917Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":6,\"price\":null,\"balance\":7,\"applied\":true,\"expires_on\":\"2026-03-04\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":5}}}'),(1,19,'555377fcd8da830c00a216a309f0ef0c','stock.recovered','FRESH',1798773265264752,300,'{\"id\":\"555377fcd8da830c00a216a309f0ef0c\",\"type\":\"stock.recovered\",\"timestamp\":\"2027-01-01T03:14:25.264752Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Egg is in stock in FRESH, with 7 inside\",\"data\":{\"cabinet\":\"FRESH\",\"low_at\":2,\"name\":\"Egg\",\"quantity\":7,\"sku\":\"EGG\"}}'),(1,20,'c8647356ff440166d55aa902bb4080b1','movement.recorded','FRESH',1798773265271820,737,'{\"id\":\"c8647356ff440166d55aa902bb4080b1\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.27182Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in FRESH by First admin key: 5 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-1\",\"kind\":\"count\",\"occurred_at\":\"2026-03-02T00:00:00Z\",\"reported_at\":\"2026-03-02T00:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.268168Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":5,\"price\":null,\"balance\":5,\"applied\":true,\"expected\":7}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":6}}}'),(1,21,'7995669038299f1d8d54e2b4e3d8e6a5','movement.recorded','FRESH',1798773265271908,737,'{\"id\":\"7995669038299f1d8d54e2b4e3d8e6a5\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.271908Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in FRESH by First admin key: 1 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-2\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-02T00:00:00.000001Z\",\"reported_at\":\"2026-03-02T00:00:00.000001Z\",\"received_at\":\"2027-01-01T03:14:25.268168Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":1,\"price\":null,\"balance\":4,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":7}}}'),(1,22,'d41fd10682daf248c18115ac2822ea79','movement.recorded','FRESH',1798773265271930,769,'{\"id\":\"d41fd10682daf248c18115ac2822ea79\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.27193Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in FRESH by First admin key: 6 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-3\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-02T00:00:00.000002Z\",\"reported_at\":\"2026-03-02T00:00:00.000002Z\",\"received_at\":\"2027-01-01T03:14:25.268168Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":6,\"price\":null,\"balance\":10,\"applied\":true,\"expires_on\":\"2026-03-05\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":8}}}'),(1,23,'29d114838b2a4a07734d8b83c4e32e92','key.created',NULL,1798773265275619,343,'{\"id\":\"29d114838b2a4a07734d8b83c4e32e92\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.275619Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The driver key 61827349809 was created by First admin key\",\"data\":{\"cabinet\":null,\"expires_at\":\"2999-01-01T00:00:00Z\",\"id\":61827349809,\"name\":null,\"role\":\"driver\"}}'),(1,24,'c669568191b449205154d9fb3295916b','webhook.created',NULL,1798773265385535,408,'{\"id\":\"c669568191b449205154d9fb3295916b\",\"type\":\"webhook.created\",\"timestamp\":\"2027-01-01T03:14:25.385535Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The webhook to hooks․example was added by First admin key\",\"data\":{\"after\":{\"disabled\":false,\"format\":\"event\",\"rotated_at\":null,\"types\":[\"webhook.deleted\"],\"url\":\"https://hooks.example/…\"},\"before\":null,\"id\":61955999352}}'),(1,25,'48b65679439f49da869c9ad78110dc67','webhook.updated',NULL,1798773265388518,327,'{\"id\":\"48b65679439f49da869c9ad78110dc67\",\"type\":\"webhook.updated\",\"timestamp\":\"2027-01-01T03:14:25.388518Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The webhook to hooks․example was disabled by First admin key\",\"data\":{\"after\":{\"disabled\":true},\"before\":{\"disabled\":false},\"id\":61955999352}}'),(1,26,'fbbe67df58f2f2b56a66ed47ead0c33b','site.created',NULL,1798773265393403,307,'{\"id\":\"fbbe67df58f2f2b56a66ed47ead0c33b\",\"type\":\"site.created\",\"timestamp\":\"2027-01-01T03:14:25.393403Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Site MALL was added by First admin key\",\"data\":{\"after\":{\"commission_bps\":1250,\"name\":\"The mall\"},\"before\":null,\"site\":\"MALL\"}}'),(1,27,'8037b9eea036e56664a3bcb5defb8cfc','product.created',NULL,1798773265398946,369,'{\"id\":\"8037b9eea036e56664a3bcb5defb8cfc\",\"type\":\"product.created\",\"timestamp\":\"2027-01-01T03:14:25.398946Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Gum (GUM) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Gum\",\"price\":100,\"unit_cost\":41.6667},\"before\":null,\"sku\":\"GUM\"}}'),(1,28,'5462fb894faffef7ef1fbefcd2044948','cabinet.created','COIL',1798773265403278,332,'{\"id\":\"5462fb894faffef7ef1fbefcd2044948\",\"type\":\"cabinet.created\",\"timestamp\":\"2027-01-01T03:14:25.403278Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet COIL was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"Snacks\",\"site\":\"MALL\",\"tags\":[]},\"before\":null,\"cabinet\":\"COIL\"}}'),(1,29,'8750e7a4cc49716a528a9c2b7f1ed68b','assortment.updated','COIL',1798773265408508,407,'{\"id\":\"8750e7a4cc49716a528a9c2b7f1ed68b\",\"type\":\"assortment.updated\",\"timestamp\":\"2027-01-01T03:14:25.408508Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of COIL was changed by First admin key: GUM added\",\"data\":{\"cabinet\":\"COIL\",\"changes\":[{\"after\":{\"capacity\":20,\"low_at\":null,\"price\":null,\"slots\":[{\"capacity\":20,\"slot\":\"10\"}]},\"before\":null,\"sku\":\"GUM\"}]}}'),(1,30,'0844445db165293c39033ee54d7cd3bb','cost.recorded',NULL,1798773265413671,329,'{\"id\":\"0844445db165293c39033ee54d7cd3bb\",\"type\":\"cost.recorded\",\"timestamp\":\"2027-01-01T03:14:25.413671Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A cost of GUM was entered by First admin key: 0.50 USD from 2026-01-20 00.00 UTC\",\"data\":{\"from\":\"2026-01-20T00:00:00Z\",\"sku\":\"GUM\",\"unit_cost\":50}}'),(1,31,'2de0667246d5c7702e6c191551c30b67','product.updated',NULL,1798773265414185,351,'{\"id\":\"2de0667246d5c7702e6c191551c30b67\",\"type\":\"product.updated\",\"timestamp\":\"2027-01-01T03:14:25.414185Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Gum (GUM) was changed by First admin key: unit cost from 0.416667 USD to 0.50 USD\",\"data\":{\"after\":{\"unit_cost\":50},\"before\":{\"unit_cost\":41.6667},\"sku\":\"GUM\"}}'),(1,32,'cc4996071dc540084b38626c6ca189d9','sales.imported',NULL,1798773265422071,369,'{\"id\":\"cc4996071dc540084b38626c6ca189d9\",\"type\":\"sales.imported\",\"timestamp\":\"2027-01-01T03:14:25.422071Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Sales were imported by First admin key: 2 units for 2.20 USD\",\"data\":{\"rows\":1,\"history\":1,\"units\":2,\"revenue\":220,\"cabinets\":1,\"from\":\"2026-01-05T04:00:00Z\",\"to\":\"2026-01-05T04:00:00Z\"}}'),(1,33,'d81e79b2389ef989e23d9782c88b0b05','movement.recorded','COIL',1798773265426478,677,'{\"id\":\"d81e79b2389ef989e23d9782c88b0b05\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.426478Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in COIL by First admin key: 20 × Gum\",\"data\":{\"cabinet\":\"COIL\",\"movement\":{\"id\":\"first\",\"kind\":\"count\",\"occurred_at\":\"2026-01-10T08:00:00Z\",\"reported_at\":\"2026-01-10T08:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.425059Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"GUM\",\"quantity\":20,\"price\":null,\"balance\":20,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,34,'c9797ca5dec3c58fc2e3dd2fa380214a','stock.recovered','COIL',1798773265426500,298,'{\"id\":\"c9797ca5dec3c58fc2e3dd2fa380214a\",\"type\":\"stock.recovered\",\"timestamp\":\"2027-01-01T03:14:25.4265Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Gum is in stock in COIL, with 20 inside\",\"data\":{\"cabinet\":\"COIL\",\"low_at\":4,\"name\":\"Gum\",\"quantity\":20,\"sku\":\"GUM\"}}'),(1,35,'8e4e811ffe03cc4280363d4a407b104e','dex.taken','COIL',1798773265430928,390,'{\"id\":\"8e4e811ffe03cc4280363d4a407b104e\",\"type\":\"dex.taken\",\"timestamp\":\"2027-01-01T03:14:25.430928Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A DEX file of COIL was sent by First admin key: a new baseline, 1 of its selections in no slot\",\"data\":{\"baseline\":true,\"cabinet\":\"COIL\",\"read_at\":\"2026-01-10T09:00:00Z\",\"units\":0,\"unmapped\":[\"99\"],\"warnings\":[]}}'),(1,36,'bd5e9c0bf1b4e0256ef742ebe444ce2a','movement.recorded','COIL',1798773265437177,700,'{\"id\":\"bd5e9c0bf1b4e0256ef742ebe444ce2a\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.437177Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in COIL by First admin key: 3 × Gum\",\"data\":{\"cabinet\":\"COIL\",\"movement\":{\"id\":\"dex-58c11ce9dfc308b6-a789f9518931f837\",\"kind\":\"sale\",\"occurred_at\":\"2026-01-25T09:00:00Z\",\"reported_at\":\"2026-01-25T09:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.436249Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"GUM\",\"slot\":\"10\",\"quantity\":3,\"price\":100,\"balance\":17,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":4}}}'),(1,37,'2636f06fd8d4a87675bd257be3533598','dex.taken','COIL',1798773265438256,383,'{\"id\":\"2636f06fd8d4a87675bd257be3533598\",\"type\":\"dex.taken\",\"timestamp\":\"2027-01-01T03:14:25.438256Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A DEX file of COIL was sent by First admin key: 3 sold, 1 of its selections in no slot\",\"data\":{\"baseline\":false,\"cabinet\":\"COIL\",\"read_at\":\"2026-01-25T09:00:00Z\",\"units\":3,\"unmapped\":[\"99\"],\"warnings\":[]}}'),(1,38,'8cb4252e8c56276a076a0629a3c5eb8e','period.closed',NULL,1798773265453413,286,'{\"id\":\"8cb4252e8c56276a076a0629a3c5eb8e\",\"type\":\"period.closed\",\"timestamp\":\"2027-01-01T03:14:25.453413Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The books were closed through 2026-01-31 by First admin key\",\"data\":{\"from\":null,\"through\":\"2026-01-31\"}}'),(1,39,'7ef18375044573047d728fc77f390ad6','key.created','COIL',1798773265455765,317,'{\"id\":\"7ef18375044573047d728fc77f390ad6\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.455765Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The device key 22747921027 of COIL was created by First admin key\",\"data\":{\"cabinet\":\"COIL\",\"id\":22747921027,\"name\":null,\"role\":\"device\"}}'),(1,40,'6afef9d1b208d72fbe364e89815faaf8','movement.recorded','COIL',1798773265462642,656,'{\"id\":\"6afef9d1b208d72fbe364e89815faaf8\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.462642Z\",\"actor\":{\"id\":22747921027,\"role\":\"device\",\"name\":null},\"text\":\"A sale was recorded in COIL by device key 22747921027: 1 × Gum\",\"data\":{\"cabinet\":\"COIL\",\"movement\":{\"id\":\"late\",\"kind\":\"sale\",\"occurred_at\":\"2027-01-01T03:14:25.461129Z\",\"reported_at\":\"2026-01-30T08:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.461129Z\",\"clock_suspect\":true,\"recorded_by\":{\"id\":22747921027,\"role\":\"device\",\"name\":null},\"lines\":[{\"sku\":\"GUM\",\"slot\":\"10\",\"quantity\":1,\"price\":100,\"balance\":16,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":5}}}'),(1,41,'888645f27636563d465ee833e25c0a5e','incident.opened','COIL',1798773265465701,575,'{\"id\":\"888645f27636563d465ee833e25c0a5e\",\"type\":\"incident.opened\",\"timestamp\":\"2027-01-01T03:14:25.465701Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet COIL was reported faulty by First admin key: Coil 10 sticks\",\"data\":{\"cabinet\":\"COIL\",\"incident\":{\"blocks\":null,\"cabinet\":\"COIL\",\"cabinet_name\":\"Snacks\",\"closed_at\":null,\"closed_by\":null,\"closing_note\":null,\"id\":\"jam\",\"kind\":\"fault\",\"note\":\"Coil 10 sticks\",\"open\":true,\"opened_at\":\"2027-01-01T03:14:25.465214Z\",\"opened_by\":{\"id\":61190016697,\"name\":\"First admin key\",\"role\":\"admin\"}}}}'),(1,42,'0b7a9ff377b804c857abe570414b5873','key.created',NULL,1798773265478737,308,'{\"id\":\"0b7a9ff377b804c857abe570414b5873\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.478737Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The staff key “staff” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":70321460098,\"name\":\"staff\",\"role\":\"staff\"}}'),(1,43,'f3fb3510dd68e7ac1100c0feb7caf431','key.created',NULL,1798773265481508,312,'{\"id\":\"f3fb3510dd68e7ac1100c0feb7caf431\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.481508Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The viewer key “viewer” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":68349559977,\"name\":\"viewer\",\"role\":\"viewer\"}}'),(1,44,'0dfa49dbcbe4ceedf6e20d585cd65004','key.created','LOBBY',1798773265484338,324,'{\"id\":\"0dfa49dbcbe4ceedf6e20d585cd65004\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.484338Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The device key “device” of LOBBY was created by First admin key\",\"data\":{\"cabinet\":\"LOBBY\",\"id\":14040618605,\"name\":\"device\",\"role\":\"device\"}}'),(1,45,'14f5c021febdce400ca0798d37fdabb6','key.created',NULL,1798773265487609,308,'{\"id\":\"14f5c021febdce400ca0798d37fdabb6\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.487609Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The admin key “admin” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":70058279423,\"name\":\"admin\",\"role\":\"admin\"}}'),(1,46,'e5f24d58d691914478b02817874e3a57','key.revoked',NULL,1798773265493200,306,'{\"id\":\"e5f24d58d691914478b02817874e3a57\",\"type\":\"key.revoked\",\"timestamp\":\"2027-01-01T03:14:25.4932Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The admin key “admin” was revoked by First admin key\",\"data\":{\"cabinet\":null,\"id\":70058279423,\"name\":\"admin\",\"role\":\"admin\"}}'),(1,47,'3b43d150400e490ade5f9cf8eae0e407','movement.recorded','LOBBY',1798773265499123,680,'{\"id\":\"3b43d150400e490ade5f9cf8eae0e407\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.499123Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in LOBBY by First admin key: 8 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"counted\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T02:00:00Z\",\"reported_at\":\"2026-03-01T02:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.497445Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":8,\"price\":null,\"balance\":8,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,48,'6a4348798a82f0c66c5d60f0fabd6d84','stock.low','LOBBY',1798773265499152,290,'{\"id\":\"6a4348798a82f0c66c5d60f0fabd6d84\",\"type\":\"stock.low\",\"timestamp\":\"2027-01-01T03:14:25.499152Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is low in LOBBY, with 8 left\",\"data\":{\"cabinet\":\"LOBBY\",\"low_at\":8,\"name\":\"Cola\",\"quantity\":8,\"sku\":\"COLA\"}}'),(1,49,'935e03e9028b967274b9a414cd7e7869','movement.recorded','LOBBY',1798773265505611,724,'{\"id\":\"935e03e9028b967274b9a414cd7e7869\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.505611Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 1 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"late\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T01:00:00Z\",\"reported_at\":\"2026-03-01T01:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.502387Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":1,\"price\":350,\"balance\":8,\"applied\":false,\"reason\":\"the count at 2026-03-01T02:00:00Z already covers this\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,50,'8716262a3b1d295c01ac7f2d1df17d6a','movement.recorded','LOBBY',1798773265508983,658,'{\"id\":\"8716262a3b1d295c01ac7f2d1df17d6a\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.508983Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 2 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"sold\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T03:00:00Z\",\"reported_at\":\"2026-03-01T03:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.508087Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":2,\"price\":350,\"balance\":6,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":4}}}'),(1,51,'9b5b6f8fcbbc97c6300304f342e8c9e2','movement.recorded','LOBBY',1798773265513318,676,'{\"id\":\"9b5b6f8fcbbc97c6300304f342e8c9e2\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.513318Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 1 × 绿茶 🍵\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"oversold\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T03:00:00Z\",\"reported_at\":\"2026-03-01T03:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.510979Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"绿茶-500\",\"quantity\":1,\"price\":240,\"balance\":-1,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":5}}}'),(1,52,'72c3b305cff9e53613b9749206bd520d','movement.recorded','LOBBY',1798773265519364,671,'{\"id\":\"72c3b305cff9e53613b9749206bd520d\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.519364Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in LOBBY by First admin key: 4 × Withdrawn\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"filled\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-01T04:00:00Z\",\"reported_at\":\"2026-03-01T04:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.515343Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"OLD\",\"quantity\":4,\"price\":null,\"balance\":4,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":6}}}'),(1,53,'e002c104503109a96b0f8f20c66803f1','movement.recorded','LOBBY',1798773265523537,659,'{\"id\":\"e002c104503109a96b0f8f20c66803f1\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.523537Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in LOBBY by First admin key: 1 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"spilt\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-01T04:00:00Z\",\"reported_at\":\"2026-03-01T04:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.52255Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":1,\"price\":null,\"balance\":5,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":7}}}'),(1,54,'9a3261b996ed71b785653466e3fa0a3d','movement.recorded','LOBBY',1798773265536324,667,'{\"id\":\"9a3261b996ed71b785653466e3fa0a3d\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.536324Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A removal was recorded in LOBBY by First admin key: 3 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"mistake\",\"kind\":\"remove\",\"occurred_at\":\"2026-03-01T05:00:00Z\",\"reported_at\":\"2026-03-01T05:00:00Z\",\"received_at\":\"2027-01-01T03:14:25.531193Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":3,\"price\":null,\"balance\":2,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":8}}}'),(1,55,'5a169d89e6eed926ce708abce8bdaf00','movement.recorded','LOBBY',1798773265546568,653,'{\"id\":\"5a169d89e6eed926ce708abce8bdaf00\",\"type\":\"movement.recorded\",\"timestamp\":\"2027-01-01T03:14:25.546568Z\",\"actor\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A void was recorded in LOBBY by First admin key: 3 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"undo\",\"kind\":\"void\",\"occurred_at\":\"2027-01-01T03:14:25.541028Z\",\"reported_at\":null,\"received_at\":\"2027-01-01T03:14:25.541028Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":61190016697,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":3,\"price\":null,\"balance\":5,\"applied\":true}],\"voids\":\"mistake\",\"voided_by\":null,\"opening\":null,\"version\":9}}}'),(2,1,'02ae30f1143a04f48cd07dd28b8a3421','key.created',NULL,1798773265468613,255,'{\"id\":\"02ae30f1143a04f48cd07dd28b8a3421\",\"type\":\"key.created\",\"timestamp\":\"2027-01-01T03:14:25.468613Z\",\"actor\":null,\"text\":\"The admin key “First admin key” was created\",\"data\":{\"cabinet\":null,\"id\":95501246737,\"name\":\"First admin key\",\"role\":\"admin\"}}');
/*!40000 ALTER TABLE `events` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `feed_head`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `feed_head` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `head` bigint NOT NULL,
  `pruned` bigint NOT NULL,
  `cache_secret` varchar(64) COLLATE utf8mb4_bin NOT NULL DEFAULT '',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `feed_head` WRITE;
/*!40000 ALTER TABLE `feed_head` DISABLE KEYS */;
INSERT INTO `feed_head` VALUES (1,121448767011283,4,0,'0b24cccfc73652dd83b25891130fd152dd674dab4f0e9aa1bbf390f6f8abb496');
/*!40000 ALTER TABLE `feed_head` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `fits`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `fits` (
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `version` bigint NOT NULL,
  `past_revision` bigint NOT NULL,
  `fitted_at` bigint NOT NULL,
  `at_risk` bigint NOT NULL,
  `fit` mediumblob NOT NULL,
  `shelves` mediumblob NOT NULL,
  PRIMARY KEY (`tenant_id`,`cabinet_id`),
  KEY `fit_heads` (`cabinet_id`,`tenant_id`,`version`,`past_revision`,`fitted_at`,`at_risk`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `fits` WRITE;
/*!40000 ALTER TABLE `fits` DISABLE KEYS */;
/*!40000 ALTER TABLE `fits` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `incidents`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `incidents` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `kind` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `blocks` varchar(16) COLLATE utf8mb4_bin DEFAULT NULL,
  `note` text COLLATE utf8mb4_bin,
  `opened_at` bigint NOT NULL,
  `opened_by` bigint NOT NULL,
  `closed_at` bigint DEFAULT NULL,
  `closed_by` bigint DEFAULT NULL,
  `closing_note` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cabinet_id` (`cabinet_id`,`client_id`),
  KEY `incidents_by_age` (`tenant_id`,`id`),
  KEY `incidents_by_end` (`tenant_id`,`closed_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `incidents` WRITE;
/*!40000 ALTER TABLE `incidents` DISABLE KEYS */;
INSERT INTO `incidents` VALUES (1,1,4,'jam','fault',NULL,'Coil 10 sticks',1798773265465214,61190016697,NULL,NULL,NULL);
/*!40000 ALTER TABLE `incidents` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `instances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `instances` (
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `seen_at_secs` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `instances` WRITE;
/*!40000 ALTER TABLE `instances` DISABLE KEYS */;
INSERT INTO `instances` VALUES ('d992188b5bc8d755d14eb8f1',1798773267);
/*!40000 ALTER TABLE `instances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `job_leases`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `job_leases` (
  `job` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `holder` bigint NOT NULL,
  `ends_at` bigint NOT NULL,
  PRIMARY KEY (`job`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `job_leases` WRITE;
/*!40000 ALTER TABLE `job_leases` DISABLE KEYS */;
/*!40000 ALTER TABLE `job_leases` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `journal_parts`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `journal_parts` (
  `tenant_id` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `part` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `entries` mediumblob NOT NULL,
  PRIMARY KEY (`tenant_id`,`starts_at`,`part`),
  KEY `journal_by_revision` (`tenant_id`,`revision`,`starts_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `journal_parts` WRITE;
/*!40000 ALTER TABLE `journal_parts` DISABLE KEYS */;
INSERT INTO `journal_parts` VALUES (1,1767571200000000,0,1798773267196483,0x01FFBFE2FC82E7A306080A0604DC01),(1,1768003200000000,0,1798773267207803,0x01FFFFFDF48081A406080A042800),(1,1769299200000000,0,1798773267215089,0x01FF8F90D8D3CCA406080A0006C801),(1,1772323200000000,0,1798773267222248,0x09FFBF8F91D0FBA506040403080000040201020080909DE91A04020004BC050004060002E00380909DE91A040204120080909DE91A04020002BC05FC8F9DE91A0608030C00020608010200020608040400),(1,1772409600000000,0,1798773267229833,0x038380D6C9E8FFA5060608030C00020608010200020608050300);
/*!40000 ALTER TABLE `journal_parts` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `late_sales`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `late_sales` (
  `tenant_id` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `id` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`starts_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `late_sales` WRITE;
/*!40000 ALTER TABLE `late_sales` DISABLE KEYS */;
/*!40000 ALTER TABLE `late_sales` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `expires_on` varchar(10) COLLATE utf8mb4_bin NOT NULL,
  `quantity` bigint NOT NULL,
  `later` bigint NOT NULL,
  `stocked_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`expires_on`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `lots` WRITE;
/*!40000 ALTER TABLE `lots` DISABLE KEYS */;
INSERT INTO `lots` VALUES (3,4,'2026-03-04',4,6,1772409600000002),(3,4,'2026-03-05',6,0,1772409600000002);
/*!40000 ALTER TABLE `lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_lines`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_lines` (
  `movement_id` bigint NOT NULL,
  `position` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `price` bigint DEFAULT NULL,
  `balance` bigint NOT NULL,
  `superseded_at` bigint DEFAULT NULL,
  `dates` text COLLATE utf8mb4_bin,
  `slot` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  PRIMARY KEY (`movement_id`,`position`),
  KEY `lines_by_item` (`cabinet_id`,`product_id`,`kind`,`occurred_at`),
  KEY `lines_by_time` (`tenant_id`,`kind`,`occurred_at`,`cabinet_id`,`product_id`,`quantity`,`price`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_lines` WRITE;
/*!40000 ALTER TABLE `movement_lines` DISABLE KEYS */;
INSERT INTO `movement_lines` VALUES (1,0,1,3,4,'count',1772323200000000,2,NULL,2,NULL,NULL,NULL),(2,0,1,3,4,'waste',1772323200000001,1,NULL,1,NULL,NULL,NULL),(3,0,1,3,4,'restock',1772323200000002,6,NULL,7,NULL,'{\"2026-03-04\":6}',NULL),(4,0,1,3,4,'count',1772409600000000,5,NULL,5,NULL,NULL,NULL),(5,0,1,3,4,'waste',1772409600000001,1,NULL,4,NULL,NULL,NULL),(6,0,1,3,4,'restock',1772409600000002,6,NULL,10,NULL,'{\"2026-03-05\":6}',NULL),(7,0,1,4,5,'history',1767585600000000,2,110,0,NULL,NULL,'10'),(8,0,1,4,5,'count',1768032000000000,20,NULL,20,NULL,NULL,NULL),(9,0,1,4,5,'sale',1769331600000000,3,100,17,NULL,NULL,'10'),(10,0,1,4,5,'sale',1798773265461129,1,100,16,NULL,NULL,'10'),(11,0,1,2,1,'count',1772330400000000,8,NULL,8,NULL,NULL,NULL),(12,0,1,2,1,'sale',1772326800000000,1,350,8,1772330400000000,NULL,NULL),(13,0,1,2,1,'sale',1772334000000000,2,350,6,NULL,NULL,NULL),(14,0,1,2,3,'sale',1772334000000000,1,240,-1,NULL,NULL,NULL),(15,0,1,2,2,'restock',1772337600000000,4,NULL,4,NULL,NULL,NULL),(16,0,1,2,1,'waste',1772337600000000,1,NULL,5,NULL,NULL,NULL),(17,0,1,2,1,'remove',1772341200000000,3,NULL,2,NULL,NULL,NULL),(18,0,1,2,1,'void',1798773265541028,3,NULL,5,NULL,NULL,NULL);
/*!40000 ALTER TABLE `movement_lines` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movements` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `fingerprint` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `reported_at` bigint DEFAULT NULL,
  `received_at` bigint NOT NULL,
  `clock_suspect` tinyint(1) NOT NULL,
  `recorded_by` bigint NOT NULL,
  `voids` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `opening` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `version` bigint NOT NULL,
  `visit` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `note` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cabinet_id` (`cabinet_id`,`client_id`),
  KEY `movements_by_time` (`cabinet_id`,`occurred_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=19 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movements` WRITE;
/*!40000 ALTER TABLE `movements` DISABLE KEYS */;
INSERT INTO `movements` VALUES (1,3,'visit-0ed7bab91e20269a1fbbfecc-1','count','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000000,1772323200000000,1798773265261917,0,61190016697,NULL,NULL,3,'sunday','Door sticks'),(2,3,'visit-0ed7bab91e20269a1fbbfecc-2','waste','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000001,1772323200000001,1798773265261917,0,61190016697,NULL,NULL,4,'sunday','Door sticks'),(3,3,'visit-0ed7bab91e20269a1fbbfecc-3','restock','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000002,1772323200000002,1798773265261917,0,61190016697,NULL,NULL,5,'sunday','Door sticks'),(4,3,'visit-7299016fb7176309307da612-1','count','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000000,1772409600000000,1798773265268168,0,61190016697,NULL,NULL,6,'monday','Door sticks'),(5,3,'visit-7299016fb7176309307da612-2','waste','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000001,1772409600000001,1798773265268168,0,61190016697,NULL,NULL,7,'monday','Door sticks'),(6,3,'visit-7299016fb7176309307da612-3','restock','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000002,1772409600000002,1798773265268168,0,61190016697,NULL,NULL,8,'monday','Door sticks'),(7,4,'imported-1a2cf3dd409d4b6-2','sale','',1767585600000000,1767585600000000,1798773265420283,0,61190016697,NULL,NULL,2,NULL,NULL),(8,4,'first','count','6195aaaf4a73537bd9c8fd331eae7ccb2a6bb571392acee284bfefd9c5e5fd19',1768032000000000,1768032000000000,1798773265425059,0,61190016697,NULL,NULL,3,NULL,NULL),(9,4,'dex-58c11ce9dfc308b6-a789f9518931f837','sale','311668614d079c8ad6a3348b1b4d432310ebe960d72a86f1c93bd862db59cb68',1769331600000000,1769331600000000,1798773265436249,0,61190016697,NULL,NULL,4,NULL,NULL),(10,4,'late','sale','4ab0b79c8e7ce42b2aadb70df7198bfe00dc72940f0df2460dcb0880e087830b',1798773265461129,1769760000000000,1798773265461129,1,22747921027,NULL,NULL,5,NULL,NULL),(11,2,'counted','count','631b355aba5bc695dc5d952a0895fcb2ae317af761074cbbaab812e9e7348022',1772330400000000,1772330400000000,1798773265497445,0,61190016697,NULL,NULL,2,NULL,NULL),(12,2,'late','sale','1d6839dafef57d36c8217fb053317b3e9b8c7c2eee87c2c512e0a1f6872739f0',1772326800000000,1772326800000000,1798773265502387,0,61190016697,NULL,NULL,3,NULL,NULL),(13,2,'sold','sale','fa30aa1b0ec3573621ae6da8b3d651690c810357209ac85870f1bac14ede177e',1772334000000000,1772334000000000,1798773265508087,0,61190016697,NULL,NULL,4,NULL,NULL),(14,2,'oversold','sale','8e7d8fb9ca48d61e3f582e9bba254ea5e094cff1a0b73b2494cb2959d56d26cf',1772334000000000,1772334000000000,1798773265510979,0,61190016697,NULL,NULL,5,NULL,NULL),(15,2,'filled','restock','0867c1528fa8fbccf56cbc1a3d9c79c8ac0aa6d494c624d30020e69e5e04dbbe',1772337600000000,1772337600000000,1798773265515343,0,61190016697,NULL,NULL,6,NULL,NULL),(16,2,'spilt','waste','6095b120cd23302ba3462e7ae7a1d008658859bec2f206e1875b77b3e302d46a',1772337600000000,1772337600000000,1798773265522550,0,61190016697,NULL,NULL,7,NULL,NULL),(17,2,'mistake','remove','a640e5d9ae7ff45011a96d7b9ce147f874f10bfdc16291bba6905e9ed3be50db',1772341200000000,1772341200000000,1798773265531193,0,61190016697,NULL,NULL,8,NULL,NULL),(18,2,'undo','void','00f01dfff8bb942f6e37747e6682b068dca8a05c2c6e81bfaf0a475f815aeb11',1798773265541028,NULL,1798773265541028,0,61190016697,'mistake',NULL,9,NULL,NULL);
/*!40000 ALTER TABLE `movements` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `openings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `openings` (
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `opened_at` bigint NOT NULL,
  `opened_by` bigint NOT NULL,
  `salt` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `token_id` bigint NOT NULL,
  `expires_at` bigint NOT NULL,
  `is_closed` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`cabinet_id`,`client_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `openings` WRITE;
/*!40000 ALTER TABLE `openings` DISABLE KEYS */;
INSERT INTO `openings` VALUES (2,'door-1',1798773265551809,61190016697,'9ea7e3c57bd7479f9705f0701999345a',95501246738,1798773865551809,0);
/*!40000 ALTER TABLE `openings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `periods`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `periods` (
  `tenant_id` bigint NOT NULL,
  `ends_at` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `first_day` varchar(10) COLLATE utf8mb4_bin DEFAULT NULL,
  `through` varchar(10) COLLATE utf8mb4_bin NOT NULL,
  `closed_at` bigint NOT NULL,
  `totals` text COLLATE utf8mb4_bin NOT NULL,
  `adjustments` text COLLATE utf8mb4_bin,
  `restated_from` bigint NOT NULL,
  `journal_revision` bigint NOT NULL,
  `stock_revision` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`ends_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `periods` WRITE;
/*!40000 ALTER TABLE `periods` DISABLE KEYS */;
INSERT INTO `periods` VALUES (1,1769875200000000,-62167219200000001,NULL,'2026-01-31',1798773265442100,'{\"closing\":850,\"commission\":65,\"cost_of_sales\":233,\"margin\":287,\"missing_cost\":0,\"opening\":0,\"removed\":0,\"restocked\":833,\"revaluation\":167,\"revenue\":520,\"surplus_cost\":0,\"uncosted\":0,\"units\":5,\"unstocked\":83,\"waste_cost\":0}',NULL,-62167219200000001,0,1798773267229833);
/*!40000 ALTER TABLE `periods` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `products`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `products` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `price` bigint NOT NULL,
  `barcode` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `category` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `image_url` text COLLATE utf8mb4_bin,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  `shelf_life_days` bigint DEFAULT NULL,
  `unit_cost_e4` bigint DEFAULT NULL,
  `price_since` bigint DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`sku`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `products` WRITE;
/*!40000 ALTER TABLE `products` DISABLE KEYS */;
INSERT INTO `products` VALUES (1,1,'COLA','Cola',350,'049000006346','Drinks','https://shop.example/c.png','cola\ncola\n049000006346\ndrinks',1,0,NULL,NULL,NULL),(2,1,'OLD','Withdrawn',100,NULL,NULL,NULL,'old\nwithdrawn',2,1,NULL,NULL,NULL),(3,1,'绿茶-500','绿茶 🍵',200,NULL,NULL,NULL,'绿茶-500\n绿茶 🍵',1,0,NULL,NULL,NULL),(4,1,'EGG','Egg',400,NULL,NULL,NULL,'egg\negg',1,0,3,1500000,NULL),(5,1,'GUM','Gum',100,NULL,NULL,NULL,'gum\ngum',2,0,NULL,500000,NULL);
/*!40000 ALTER TABLE `products` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_heads` (
  `tenant_id` bigint NOT NULL,
  `summed_to` bigint NOT NULL,
  `revision` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_heads` WRITE;
/*!40000 ALTER TABLE `sales_heads` DISABLE KEYS */;
INSERT INTO `sales_heads` VALUES (1,1798761600000000,1798773267229833);
/*!40000 ALTER TABLE `sales_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_sums`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_sums` (
  `tenant_id` bigint NOT NULL,
  `grain` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `starts_at` bigint NOT NULL,
  `subject_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `revenue` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`grain`,`starts_at`,`subject_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_sums` WRITE;
/*!40000 ALTER TABLE `sales_sums` DISABLE KEYS */;
INSERT INTO `sales_sums` VALUES (1,'cabinet',1767571200000000,4,2,220),(1,'cabinet',1769299200000000,4,3,300),(1,'cabinet',1772323200000000,2,4,1290),(1,'product',1767571200000000,5,2,220),(1,'product',1769299200000000,5,3,300),(1,'product',1772323200000000,1,3,1050),(1,'product',1772323200000000,3,1,240),(1,'time',1767585600000000,0,2,220),(1,'time',1769331600000000,0,3,300),(1,'time',1772326800000000,0,1,350),(1,'time',1772334000000000,0,3,940);
/*!40000 ALTER TABLE `sales_sums` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `seaql_migrations`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `seaql_migrations` (
  `version` varchar(255) NOT NULL,
  `applied_at` bigint NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `seaql_migrations` WRITE;
/*!40000 ALTER TABLE `seaql_migrations` DISABLE KEYS */;
INSERT INTO `seaql_migrations` VALUES ('m0001_first_schema',1798773264),('m0002_events',1798773264),('m0003_books',1798773264),('m0004_corrections',1798773264),('m0005_columns',1798773264),('m0006_periods',1798773265),('m0007_machines',1798773265),('m0008_forecasts',1798773265),('m0009_feed_index',1798773265);
/*!40000 ALTER TABLE `seaql_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silence_watch`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silence_watch` (
  `id` bigint NOT NULL,
  `after_cabinet` bigint NOT NULL,
  `looked_at` bigint DEFAULT NULL,
  `resumed_at` bigint DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silence_watch` WRITE;
/*!40000 ALTER TABLE `silence_watch` DISABLE KEYS */;
INSERT INTO `silence_watch` VALUES (1,0,1798773265185542,NULL);
/*!40000 ALTER TABLE `silence_watch` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silences`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silences` (
  `cabinet_id` bigint NOT NULL,
  `last_seen_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silences` WRITE;
/*!40000 ALTER TABLE `silences` DISABLE KEYS */;
/*!40000 ALTER TABLE `silences` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sites`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sites` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `commission_bps` bigint NOT NULL,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`code`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sites` WRITE;
/*!40000 ALTER TABLE `sites` DISABLE KEYS */;
INSERT INTO `sites` VALUES (1,1,'MALL','The mall',1250,'mall\nthe mall',1,0);
/*!40000 ALTER TABLE `sites` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `statement_rows`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `statement_rows` (
  `tenant_id` bigint NOT NULL,
  `closing` bigint NOT NULL,
  `period_end` bigint NOT NULL,
  `grain` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `figures` text COLLATE utf8mb4_bin NOT NULL,
  `adjustments` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`tenant_id`,`closing`,`period_end`,`grain`,`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `statement_rows` WRITE;
/*!40000 ALTER TABLE `statement_rows` DISABLE KEYS */;
INSERT INTO `statement_rows` VALUES (1,1769875200000000,1769875200000000,'cabinet','COIL','Snacks','{\"closing\":850,\"cost_of_sales\":233,\"margin\":287,\"missing_cost\":0,\"opening\":0,\"removed\":0,\"restocked\":833,\"revaluation\":167,\"revenue\":520,\"surplus_cost\":0,\"uncosted\":0,\"units\":5,\"unstocked\":83,\"waste_cost\":0}',NULL),(1,1769875200000000,1769875200000000,'product','GUM','Gum','{\"closing\":850,\"cost_of_sales\":233,\"margin\":287,\"missing_cost\":0,\"opening\":0,\"removed\":0,\"restocked\":833,\"revaluation\":167,\"revenue\":520,\"surplus_cost\":0,\"uncosted\":0,\"units\":5,\"unstocked\":83,\"waste_cost\":0}',NULL),(1,1769875200000000,1769875200000000,'site','MALL','The mall','{\"commission\":65,\"cost_of_sales\":233,\"margin\":287,\"missing_cost\":0,\"revenue\":520,\"surplus_cost\":0,\"uncosted\":0,\"units\":5,\"waste_cost\":0}',NULL);
/*!40000 ALTER TABLE `statement_rows` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `stock`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `stock` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `carried` tinyint(1) NOT NULL,
  `capacity` bigint NOT NULL,
  `low_at` bigint DEFAULT NULL,
  `price` bigint DEFAULT NULL,
  `slots` text COLLATE utf8mb4_bin,
  `balance` bigint NOT NULL,
  `counted_at` bigint DEFAULT NULL,
  `fill_to` bigint DEFAULT NULL,
  `price_since` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`),
  KEY `stock_by_product` (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `stock` WRITE;
/*!40000 ALTER TABLE `stock` DISABLE KEYS */;
INSERT INTO `stock` VALUES (1,1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL),(2,1,1,18,8,NULL,'[{\"slot\":\"A1\",\"capacity\":10},{\"slot\":\"A2\",\"capacity\":8}]',5,1772330400000000,NULL,NULL),(2,2,0,0,NULL,NULL,NULL,4,NULL,NULL,NULL),(2,3,1,6,NULL,240,NULL,-1,NULL,NULL,NULL),(3,4,1,12,NULL,NULL,NULL,10,1772409600000000,10,NULL),(4,5,1,20,NULL,NULL,'[{\"slot\":\"10\",\"capacity\":20}]',16,1768032000000000,NULL,NULL);
/*!40000 ALTER TABLE `stock` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenants`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenants` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `currency` varchar(3) COLLATE utf8mb4_bin NOT NULL,
  `suspended` tinyint(1) NOT NULL,
  `created_at` bigint NOT NULL,
  `timezone` varchar(64) COLLATE utf8mb4_bin NOT NULL DEFAULT 'UTC',
  `silent_after_secs` bigint NOT NULL DEFAULT '3600',
  `closed_to` bigint DEFAULT NULL,
  `dated_revision` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenants` WRITE;
/*!40000 ALTER TABLE `tenants` DISABLE KEYS */;
INSERT INTO `tenants` VALUES (1,'acme','USD',0,1798773265202814,'Asia/Shanghai',900,1769875200000000,2),(2,'dormant','JPY',1,1798773265467928,'UTC',3600,NULL,0);
/*!40000 ALTER TABLE `tenants` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `upgrade_steps`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `upgrade_steps` (
  `name` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `done_to_id` bigint NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `upgrade_steps` WRITE;
/*!40000 ALTER TABLE `upgrade_steps` DISABLE KEYS */;
/*!40000 ALTER TABLE `upgrade_steps` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `variances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `variances` (
  `tenant_id` bigint NOT NULL,
  `occurred_at` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `is_opening` tinyint(1) NOT NULL,
  PRIMARY KEY (`tenant_id`,`occurred_at`,`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `variances` WRITE;
/*!40000 ALTER TABLE `variances` DISABLE KEYS */;
INSERT INTO `variances` VALUES (1,1768032000000000,4,5,8,20,1),(1,1772323200000000,3,4,1,2,1),(1,1772330400000000,2,1,11,9,1),(1,1772409600000000,3,4,4,-2,0);
/*!40000 ALTER TABLE `variances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `voids`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `voids` (
  `movement_id` bigint NOT NULL,
  `voided_by` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `voids` WRITE;
/*!40000 ALTER TABLE `voids` DISABLE KEYS */;
INSERT INTO `voids` VALUES (17,'undo');
/*!40000 ALTER TABLE `voids` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `webhooks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `webhooks` (
  `id` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `url` text COLLATE utf8mb4_bin NOT NULL,
  `types` text COLLATE utf8mb4_bin NOT NULL,
  `secret` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `old_secret` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `rotated_at` bigint DEFAULT NULL,
  `disabled` tinyint(1) NOT NULL,
  `revision` bigint NOT NULL,
  `holder` varchar(32) COLLATE utf8mb4_bin DEFAULT NULL,
  `progress` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `format` varchar(8) COLLATE utf8mb4_bin NOT NULL DEFAULT 'event',
  `created_at` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  KEY `webhooks_by_tenant` (`tenant_id`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `webhooks` WRITE;
/*!40000 ALTER TABLE `webhooks` DISABLE KEYS */;
INSERT INTO `webhooks` VALUES (61955999352,1,'https://hooks.example/stockade','[\"webhook.deleted\"]','whsec_tVhvF+Ra4L/6O6Gm7/kuGchMpat+ajYMQvs7t9npYaM=',NULL,NULL,1,1,NULL,'{\"cursor\":{\"id\":\"29d114838b2a4a07734d8b83c4e32e92\",\"number\":23},\"failing_since\":null,\"is_error_mendable\":false,\"last_error\":null,\"last_error_at\":null,\"last_success_at\":null,\"must_disable\":false,\"own_event\":\"c669568191b449205154d9fb3295916b\",\"paused_until\":null,\"pending\":[],\"refused\":[],\"revision\":0,\"skipped\":0}','event',1798773265385499);
/*!40000 ALTER TABLE `webhooks` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;
